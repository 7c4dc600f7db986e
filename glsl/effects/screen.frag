// The client's full-screen effects. Stage 0 is the finished picture and stage 1 its blur, at a quarter of each side.
// Places are in the framebuffer's pixels. `origin` is the viewport's corner, and `region` the least and the greatest
// place that may be read.

flat in vec2 wave_phase;

vec3 sharp(vec2 pixel) {
    return textureLod(texture0, clamp(pixel, region.xy, region.zw) / vec2(textureSize(texture0, 0)), 0.0).rgb;
}

vec3 small(vec2 texel) {
    return textureLod(texture1, texel / vec2(textureSize(texture1, 0)), 0.0).rgb;
}

vec3 blurred(vec2 pixel) {
    return small((pixel - origin) / 4.0);
}

Shaded opaque(vec3 color) {
    return Shaded(vec3(0.0), color, 1.0);
}

// The mean of 4 by 4 pixels.
Shaded FFXBox4() {
    vec2 middle = origin + 4.0 * gl_FragCoord.xy;
    const vec2 one = vec2(1.0, -1.0);
    return opaque((sharp(middle + one.xx) + sharp(middle + one.xy) + sharp(middle + one.yx) + sharp(middle + one.yy)) / 4.0);
}

// The client goes across and then down. One pass gives the same sum.
Shaded FFXGauss4() {
    const vec4 taps = vec4(-2.5, -0.5, 0.5, 2.5), weights = vec4(1.0, 3.0, 3.0, 1.0) / 8.0;
    vec3 sum = vec3(0.0);
    for (int y = 0; y < 4; y++) {
        for (int x = 0; x < 4; x++) sum += weights[x] * weights[y] * small(gl_FragCoord.xy + vec2(taps[x], taps[y]));
    }
    return opaque(sum);
}

vec3 glowing(vec3 color, vec2 pixel, float share_of_blur) {
    vec3 soft = blurred(pixel);
    return mix(color, soft, share_of_blur) + glow * soft * soft;
}

// At the fragment's own pixel, which needs no filter.
vec3 glowing_here(float share_of_blur) {
    return glowing(texelFetch(texture0, ivec2(gl_FragCoord.xy), 0).rgb, gl_FragCoord.xy, share_of_blur);
}

Shaded FFXGlow() {
    return opaque(glowing_here(blur));
}

Shaded FFXGlowWave() {
    const float turn = radians(10.0);
    vec2 uv = (gl_FragCoord.xy - viewport.xy) / viewport.zw * vec2(1.0, -1.0) + vec2(0.0, 1.0);
    vec2 phase = mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * uv * viewport.zw * vec2(1.0, 0.88) / 128.0;
    vec2 shift = 3.0 * sin(radians(360.0) * (phase + wave_phase));
    vec2 pixel = gl_FragCoord.xy + shift * vec2(1.0, -1.0);
    return opaque(glowing(sharp(pixel), pixel, max(blur, 84.0 / 255.0)));
}

Shaded FFXDeath() {
    // 0.144 is the client's own number, where the usual weight of blue is 0.114.
    float grey = clamp(dot(glowing_here(0.0), vec3(0.299, 0.587, 0.144)), 0.0, 1.0);
    return opaque(grey + vec3(83.0, 147.0, 168.0) / 255.0 * min(4.0 * grey * (1.0 - grey), 1.0));
}
