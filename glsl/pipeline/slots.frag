// A multi-draw's textures are layers of arrays, which are bound to slots. Each draw names the slots of its
// stages. GLSL 3.30 cannot index samplers, so source.py writes out the choice among them.

$samplers

int slot_of(int stage) { return v_draw.y >> SLOT_BITS * stage & (1 << SLOT_BITS) - 1; }

// texture() is undefined under a branch, so the gradients are taken first.
vec4 slot_texel(int stage, vec2 uv) {
    vec3 at = in_layer(stage, uv);
    vec2 dx = dFdx(at.xy), dy = dFdy(at.xy);
    int slot = slot_of(stage);
    return $by_gradients;
}

vec4 slot_texel(int stage, vec2 uv, float level) {
    vec3 at = in_layer(stage, uv);
    int slot = slot_of(stage);
    return $by_level;
}
