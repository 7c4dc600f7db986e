// Every chunk is an instance of one flat grid. Its heights, normals and colours come from `ground_vertices`.
//
// draw_data(0): the chunk's corner, in cells north and west of the transform's origin; its number in its tile,
//               plus 256 times the radius at which the far ground begins, if it does; the height of its middle
// draw_data(1): the heights of its north-west, north-east, south-west and south-east corners
// draw_data(2): for each of its first four layers, the slot that holds the layer's texture, or -1
// draw_data(3): the same for its last four, where a tile has eight

flat out vec4 first_slots, last_slots;
flat out vec2 chunk_corner;  // like `cell`
out vec2 cell;               // east and south of the tile's corner
out vec3 tint, highlight, lamp_light;

// Three bytes, stored as a whole number in a float.
vec3 bytes_of(float number) {
    return vec3((ivec3(int(number)) >> ivec3(16, 8, 0)) & 255);
}

// The far ground has four triangles for a chunk, round its middle. `place` is east and south, from -1 to 1.
float far_height(vec2 place, vec4 corners, float middle) {
    float sum = place.x + place.y, difference = place.x - place.y;
    vec4 weights = 0.5 * max(vec4(-sum, difference, -difference, sum), 0.0);
    return dot(corners, weights) + middle * (1.0 - dot(weights, vec4(1.0)));
}

void begin_vertex() {
    vec4 chunk = draw_data(0);
    int number = int(chunk.z) & 255;
    vec4 stored = texelFetch(ground_vertices, number * 145 + gl_VertexID);
    first_slots = draw_data(2), last_slots = EIGHT_LAYERS == 1 ? draw_data(3) : vec4(0.0);
    chunk_corner = vec2(number & 15, number >> 4) * 8.0;
    cell = chunk_corner - position.yx;
    float far = far_height(position.yx * -0.25 - 1.0, draw_data(1), chunk.w);
    // Cells add up exactly, so neighbours put the vertices that they share in the very same place.
    position = vec3((chunk.xy + position.xy) * (25.0 / 6.0), stored.x);
    // Over the last eighth of the radius the ground takes the far ground's shape, so that nothing pops.
    float radius = float(int(chunk.z) >> 8);
    if (radius > 0.0) position.z = mix(position.z, far, clamp((length(position.xy) + 6.0) * 8.0 / radius - 7.0, 0.0, 1.0));
    normal = bytes_of(stored.y) - 128.0;
    tint = bytes_of(stored.z) / 127.0;
    lamp_light = bytes_of(stored.w) / 255.0;
}

void end_vertex(Vertex v) {
    bool orthographic = projection[3][3] == 1.0;
    vec3 to_eye = orthographic ? vec3(0.0, 0.0, 1.0) : -unit(v.eye.xyz);
    highlight = light_specular(0) * pow(max(dot(v.normal, unit(light_direction(0) + to_eye)), 1e-6), 20.0);
}
