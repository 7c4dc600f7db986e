// A square that faces the camera: the sun, a moon, a star or a glare. Row 0 of the draw's data is its place, as seen
// from the eye, and its side. Row 1 is its colour. A star has a place and, in tc1, a side of its own.

#include "sky/project.vert"

out float height;  // above the eye

void disc(Vertex v) {
    vec4 place = draw_data(0);
    vec3 eye = mat3(view) * (place.xyz + position) + vec3((tc0 - 0.5) * vec2(1.0, -1.0) * place.w * tc1.x, 0.0);
    height = (eye * mat3(view)).z;
    color0 *= draw_data(1);
    gl_Position = sky_to_clip(eye);
}

#ifdef GLARE
uniform sampler2D texture1;  // the picture's depth

// A glare is as strong as the share of its disc that nothing hides. Row 2 has the disc's side.
void glare(Vertex v) {
    disc(v);
    vec3 centre = mat3(view) * draw_data(0).xyz;
    float open = 0.0;
    for (int n = 0; n < 25; n++) {
        vec3 eye = centre + vec3(vec2(n % 5 - 2, n / 5 - 2) * 0.1 * draw_data(2).x, 0.0);
        vec4 clip = sky_to_clip(eye);
        vec2 point = clip.xy / clip.w;
        vec2 pixel = viewport.xy + (point * 0.5 + 0.5) * viewport.zw;
        float depth = textureLod(texture1, pixel / vec2(textureSize(texture1, 0)), 0.0).r;
        open += float(max(abs(point.x), abs(point.y)) < 1.0 && depth >= 1.0 && (eye * mat3(view)).z > 0.0);
    }
    color0.a *= open / 25.0;
    height = 1.0;
}
#endif
