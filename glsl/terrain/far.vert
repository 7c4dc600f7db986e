// A tile of the far ground. Its mesh is in cells from the tile's corner, with heights in yards.
// The first number of tc0 is the depth of any liquid over the vertex. Each chunk has five vertices of its own.
//
// draw_data(0): the tile's corner, in cells north and west of the transform's origin; the distances from that
//               origin at which the far ground begins and ends
// draw_data(1) to (4): the colours of a river's shore and depths, and then of the ocean's, from 0 to 255

out vec2 from_origin;
out vec3 level_light, to_sun, to_eye;  // the two directions are in the map's space
flat out vec2 limits;                  // the two distances
flat out uvec4 water_colors;           // each as four bytes, to keep within the 64 components that a driver must pass on

void begin_vertex() {
    float depth = tc0.x;
    tc0 = tc1 = position.yx / -128.0;
    position.xy = from_origin = (draw_data(0).xy + position.xy) * (25.0 / 6.0);
    // A liquid is painted on its bed. Once clear of the detailed ground, the bed rises to the surface.
    if (draw_data(2).a + draw_data(4).a > 0.0)  // or else the water is left out
        position.z += depth * clamp((length(from_origin) - draw_data(0).z - 40.0) / 40.0, 0.0, 1.0);
    normal = vec3(0.0, 0.0, 1.0);
}

void end_vertex(Vertex v) {
    limits = draw_data(0).zw;
    for (int n = 0; n < 4; n++) {
        uvec4 bytes = uvec4(draw_data(1 + n)) << uvec4(0u, 8u, 16u, 24u);
        water_colors[n] = bytes.r | bytes.g | bytes.b | bytes.a;
    }
    mat3 to_eye_space = mat3(view) * mat3(transform);
    to_sun = unit(light_direction(0) * to_eye_space);
    to_eye = (projection[3][3] == 1.0 ? vec3(0.0, 0.0, 1.0) : -v.eye.xyz) * to_eye_space;
    level_light = lighting(v);
    color0 = vec4(1.0);
    normal = vec3(0.0);  // so that a pick gives the triangle's own
    // As in the client, the horizon is drawn beyond the far plane.
    gl_Position.z = min(gl_Position.z, gl_Position.w * 0.999998);
    // A chunk that lies wholly under the detailed ground shrinks to a point, so that it costs no pixels.
    vec2 middle = draw_data(0).xy - 8.0 * vec2(vertex_number / 80, vertex_number / 5 % 16) - 4.0;
    if (length(middle) * (25.0 / 6.0) < limits.x - 24.0) gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
}
