vec4 $name(vec4 previous, vec4 texel, vec4 constant) {
    vec3 color = $color.rgb;
    float alpha = $alpha.a;
    return clamp(vec4(color, alpha), 0.0, 1.0);
}
