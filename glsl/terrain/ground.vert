// Every chunk is an instance of one flat grid. Its heights, normals and colours come from `ground_vertices`.
//
// draw_data(0): the chunk's corner in cells north and west of the transform's origin, and its row and column
// draw_data(1): for each of its first four layers, the slot that holds the layer's texture, or -1
// draw_data(2): the same for its last four, where a tile has eight

flat out vec4 first_slots, last_slots;
flat out vec2 chunk_corner;  // like `cell`
out vec2 cell;               // east and south of the tile's corner
out vec3 tint, highlight, lamp_light;

// Three bytes, stored as a whole number in a float.
vec3 bytes_of(float number) {
    return vec3((ivec3(int(number)) >> ivec3(16, 8, 0)) & 255);
}

void begin_vertex() {
    vec4 chunk = draw_data(0);
    vec4 stored = texelFetch(ground_vertices, int(chunk.z * 16.0 + chunk.w) * 145 + gl_VertexID);
    first_slots = draw_data(1), last_slots = draw_data(2);
    chunk_corner = chunk.wz * 8.0;
    cell = chunk_corner - position.yx;
    // Cells add up exactly, so neighbours put the vertices that they share in the very same place.
    position = vec3((chunk.xy + position.xy) * (25.0 / 6.0), stored.x);
    normal = bytes_of(stored.y) - 128.0;
    tint = bytes_of(stored.z) / 127.0;
    lamp_light = bytes_of(stored.w) / 255.0;
}

void end_vertex(Vertex v) {
    bool orthographic = projection[3][3] == 1.0;
    vec3 to_eye = orthographic ? vec3(0.0, 0.0, 1.0) : -unit(v.eye.xyz);
    highlight = light_specular(0) * pow(max(dot(v.normal, unit(light_direction(0) + to_eye)), 1e-6), 20.0);
}
