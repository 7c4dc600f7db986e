// A disc is cut off at eye level, and fades out just above it.

in float height;

Shaded disc() {
    return Shaded(texel0.rgb, vec3(0.0), texel0.a * clamp(height / 0.4, 0.0, 1.0));
}
