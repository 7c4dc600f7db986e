// One plant of the ground's clutter. It is lit as the ground that it stands on, and fades out with distance.
//
// draw_data(0) to (2): the rows of its matrix, from its model to the space that the draw's transform starts from
// draw_data(3): the ground's normal, and the distance at which the plant is gone
// draw_data(4): its colour, and the share of that distance over which it fades

void begin_vertex() {
    position = vec4(position, 1.0) * mat3x4(draw_data(0), draw_data(1), draw_data(2));
    normal = draw_data(3).xyz;
}

void end_vertex(Vertex v) {
    vec4 look = draw_data(4);
    color0 = vec4(color0.rgb * look.rgb, clamp((1.0 - length(v.eye.xyz) / draw_data(3).w) / look.a, 0.0, 1.0));
}
