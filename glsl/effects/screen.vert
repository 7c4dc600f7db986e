// One triangle that covers the viewport.

flat out vec2 wave_phase;  // of the waves under water, across and down

void end_vertex(Vertex v) {
    gl_Position = vec4(position, 1.0);
    wave_phase = cycle_phase(1.0 / vec2(3.174, 2.805));
}
