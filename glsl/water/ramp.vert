// Hands a surface's draw data to its fragments. `surface_data` in water/old.py lays out the rows.

flat out vec4 shallow, deep, look;
out float along_ramp;

void end_vertex(Vertex v) {
    shallow = draw_data(0), deep = draw_data(1), look = draw_data(2);
    along_ramp = tc1.x;
    coord0.xy += cycle_phase(look.zw);
}
