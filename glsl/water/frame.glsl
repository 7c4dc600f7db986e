// The scene's camera, and the colour and depth that were captured from its picture.
// Its constants: `world_to_clip`; `eye`, a point, or with w = 0 the direction of an orthographic camera;
// `unproject`, the projection's lower right corner; `screen`, the viewport's centre and half size in the captures.

#define captured_depth texture0
#define captured_color texture1

vec3 line_of_sight() {
    return normalize(position * eye.w - eye.xyz);
}

// Eye depth, from z in normalised device coordinates.
float eye_depth(float z) {
    return (z * unproject.w - unproject.y) / (z * unproject.z - unproject.x);
}

// From normalised device coordinates to a viewport in a texture. Neighbouring texels are inside it too.
vec2 within(sampler2D picture, vec4 region, vec2 point) {
    vec2 reach = max(region.zw - 1.5 / vec2(textureSize(picture, 0)), 0.0);
    return region.xy + clamp(point * region.zw, -reach, reach);
}
