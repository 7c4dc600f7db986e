// The fragments of particles. `multipliers` scale the colour and the alpha.

// The third of the first coordinates is the cutoff, with which a particle eats its texture away.
Shaded scaled(vec3 color, float alpha) {
    return Shaded(color * multipliers.x, vec3(0.0), alpha < coord0.z ? 0.0 : alpha * multipliers.y);
}

Shaded Particle_Mod() {
    return scaled(texel0.rgb, texel0.a);
}

Shaded Particle_2ColorTex_3AlphaTex() {
    return scaled(2.0 * texel0.rgb * texel1.rgb, 2.0 * texel0.a * texel1.a * texel2.a);
}

Shaded Particle_3ColorTex_3AlphaTex() {
    return scaled(4.0 * texel0.rgb * texel1.rgb * texel2.rgb, 2.0 * texel0.a * texel1.a * texel2.a);
}
