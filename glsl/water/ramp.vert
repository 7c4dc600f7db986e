// Hands a surface's draw data to its fragments. `surface_data` in water/old.py lays out the rows.
// Row 3, where there is one, is the X, Y and 1 / radius of a disc in the world, outside which nothing is drawn.

flat out vec4 shallow, deep, look;
out float along_ramp;
out vec2 in_disc;

void end_vertex(Vertex v) {
    shallow = draw_data(0), deep = draw_data(1), look = draw_data(2);
    along_ramp = tc1.x;
    in_disc = (v.world.xy - draw_data(3).xy) * draw_data(3).z;
    coord0.xy += cycle_phase(look.zw);
}
