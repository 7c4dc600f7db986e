// The client's pixel shaders for buildings. texel0 is a material's first texture, and so on.

// How much of the first layer shows, where there are two.
float layer() { return color1.a; }

Shaded MapObjDiffuse() { return Shaded(texel0.rgb, vec3(0.0), texel0.a); }

Shaded MapObjSpecular() { return Shaded(texel0.rgb, highlight(texel0.a), texel0.a); }

Shaded MapObjMetal() { return Shaded(texel0.rgb, highlight(4.0 * texel0.r * texel0.a), texel0.a); }

Shaded MapObjEnv() { return Shaded(texel0.rgb, texel1.rgb * texel0.a, 1.0); }

Shaded MapObjOpaque() { return Shaded(texel0.rgb, vec3(0.0), 1.0); }

Shaded MapObjEnvMetal() { return Shaded(texel0.rgb, texel0.rgb * texel0.a * texel1.rgb, 1.0); }

// Wrath's shader 6.
Shaded MapObjComposite() {
    vec4 both = mix(texel1, texel0, layer());
    return Shaded(both.rgb, vec3(0.0), both.a);
}

Shaded MapObjTwoLayerDiffuse() {
    vec3 painted = mix(texel0.rgb, texel1.rgb, texel1.a);
    return Shaded(mix(painted, texel0.rgb, layer()), vec3(0.0), texel0.a);
}

Shaded MapObjTwoLayerEnvMetal() {
    vec4 both = mix(texel1, texel0, layer());
    return Shaded(both.rgb, both.rgb * both.a * texel2.rgb, texel0.a);
}

Shaded MapObjTwoLayerTerrain() {
    return Shaded(mix(texel1.rgb, texel0.rgb, layer()), highlight(texel1.a * (1.0 - layer())), texel0.a);
}

Shaded MapObjDiffuseEmissive() { return Shaded(texel0.rgb, texel1.rgb * texel1.a * layer(), texel0.a); }

Shaded MapObjMaskedEnvMetal() {
    vec3 metal = mix(2.0 * texel0.rgb * texel1.rgb, texel2.rgb, texel2.a * layer());
    return Shaded(mix(metal, texel0.rgb, texel0.a), vec3(0.0), texel0.a);
}

Shaded MapObjEnvMetalEmissive() {
    return Shaded(texel0.rgb, texel0.rgb * texel0.a * texel1.rgb + texel2.rgb * texel2.a * layer(), texel0.a);
}

Shaded MapObjTwoLayerDiffuseOpaque() { return Shaded(mix(texel1.rgb, texel0.rgb, layer()), vec3(0.0), 1.0); }

Shaded MapObjTwoLayerDiffuseEmissive() {
    vec3 diffuse = mix(texel1.rgb * (1.0 - texel1.a), texel0.rgb, layer());
    return Shaded(diffuse, texel1.rgb * texel1.a * (1.0 - layer()), texel0.a);
}

Shaded MapObjAdditiveMaskedEnvMetal() {
    vec3 metal = 2.0 * texel0.rgb * texel1.rgb + texel2.rgb * texel2.a * layer();
    return Shaded(mix(metal, texel0.rgb, texel0.a), vec3(0.0), 1.0);
}

Shaded MapObjTwoLayerDiffuseMod2x() {
    vec3 painted = mix(texel0.rgb, texel1.rgb, texel1.a);
    return Shaded(2.0 * texel2.rgb * mix(painted, texel0.rgb, layer()), vec3(0.0), texel0.a);
}

Shaded MapObjTwoLayerDiffuseMod2xNA() {
    return Shaded(mix(texel0.rgb, 2.0 * texel0.rgb * texel1.rgb, layer()), vec3(0.0), texel0.a);
}

Shaded MapObjTwoLayerDiffuseAlpha() {
    vec3 painted = mix(texel0.rgb, texel1.rgb, texel1.a);
    return Shaded(2.0 * texel2.rgb * mix(painted, texel0.rgb, texel2.a), vec3(0.0), texel0.a);
}

Shaded MapObjLod() { return Shaded(texel0.rgb, vec3(0.0), texel0.a); }

// Two layers that seem to lie under the surface, as in ice. The red of the sixth texture is their depth.
Shaded MapObjParallax() {
    vec3 toward_eye = into_tangent_frame(-eye_position, coord2.xy);
    vec2 shift = 0.25 * texel5.r * toward_eye.xy / max(abs(toward_eye.z), 1e-4);
    vec4 upper = texture(texture3, coord3.xy - shift), lower = texture(texture4, coord4.xy - shift);
    vec3 depths = mix(lower.rgb + upper.rgb * upper.a, texel2.rgb, texel5.g);
    vec3 glow = texel2.rgb * texel5.b + lower.rgb * lower.a * (1.0 - texel2.b);
    return Shaded(mix(depths, texel0.rgb, layer()), glow * (1.0 - layer()), 1.0);
}

// Four layers, of which the highest show. The first texture is a reflection, and color1 holds MOC2.
Shaded MapObjShader23() {
    vec4 weights = vec4(color1.rgb, 1.0 - min(color1.r + color1.g + color1.b, 1.0));
    vec4 heights = vec4(texture(texture5, coord1.xy).a, texture(texture6, coord2.xy).a,
                        texture(texture7, coord3.xy).a, texture(texture8, coord4.xy).a);
    weights *= max(heights, 0.004);
    weights *= 1.0 - (max(max(weights.x, weights.y), max(weights.z, weights.w)) - weights);
    vec4 layers = mat4(texel1, texel2, texel3, texel4) * weights / dot(weights, vec4(1.0));
    return Shaded(layers.rgb * (1.0 - color1.a), layers.rgb * layers.a * texel0.rgb, 1.0);
}
