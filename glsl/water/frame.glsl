// The scene's camera, and the colour and depth that were captured from its picture.

in vec3 v_world;
out vec4 o_color;

uniform sampler2D u_color;
uniform sampler2D u_depth;
uniform mat4 u_world_to_clip;
uniform vec4 u_eye;        // a point, or with w = 0 the direction of an orthographic camera
uniform vec4 u_unproject;  // the projection's lower right corner
uniform vec4 u_screen;     // the viewport in the captures: centre, half size

vec3 line_of_sight() {
    return normalize(v_world * u_eye.w - u_eye.xyz);
}

// Eye depth, from z in normalised device coordinates.
float eye_depth(float z) {
    return (z * u_unproject.w - u_unproject.y) / (z * u_unproject.z - u_unproject.x);
}

// From normalised device coordinates to a viewport in a texture. Neighbouring texels are inside it too.
vec2 within(sampler2D picture, vec4 viewport, vec2 point) {
    vec2 reach = max(viewport.zw - 1.5 / vec2(textureSize(picture, 0)), 0.0);
    return viewport.xy + clamp(point * viewport.zw, -reach, reach);
}
