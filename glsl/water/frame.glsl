// The colour and depth that were captured from the picture, and the way from a fragment to a place in them.
// The constant `screen` is the viewport's centre and half size in the captures. Places are measured from the
// fragment, so that nothing jitters far from the origin.

#define captured_depth texture0
#define captured_color texture1
#define perspective (-projection[2][3])  // 1, or 0 for an orthographic camera

vec3 line_of_sight() {
    return normalize(mix(vec3(0.0, 0.0, -1.0), eye_position, perspective)) * mat3(view);
}

// The point that lies this far from the fragment, along the world's axes.
vec4 to_clip(vec3 offset) {
    return projection * vec4(eye_position + mat3(view) * offset, 1.0);
}

// Eye depth, from z in normalised device coordinates.
float eye_depth(float z) {
    return (z * projection[3][3] - projection[3][2]) / (z * projection[2][3] - projection[2][2]);
}

// From normalised device coordinates to a viewport in a texture. Neighbouring texels are inside it too.
vec2 within(sampler2D picture, vec4 region, vec2 point) {
    vec2 reach = max(region.zw - 1.5 / vec2(textureSize(picture, 0)), 0.0);
    return region.xy + clamp(point * region.zw, -reach, reach);
}

// 1 where the mirrored camera's picture serves, and 0 where the marched one does. The constant `mirror_plane` is
// the mirror's height and how far from it a surface may lie.
float mirrored_share() {
    return clamp(2.0 - 2.0 * abs(position.z - mirror_plane.x) / max(mirror_plane.y, 1e-6), 0.0, 1.0)
        * sign(mirror_plane.y);
}
