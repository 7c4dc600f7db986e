// The client's Terrain shader: four layers, mixed by alpha maps, with baked shadow and gloss.
//
// The client binds one chunk's textures at a time. Here a draw has many chunks, so it binds all of their
// textures to slots, and each chunk reads those that its layers name. A triangle lies in one chunk, so all
// of its pixels take the same branches, and mip levels are chosen as ever.
//
// texture0:       the tile's alpha maps, and its shadow in alpha
// slot_coords[n]: the repeats a cell, and the repeats a second that it scrolls by in u and v
// slot_looks[n]:  1 if it is unlit, 1 if its alpha is gloss, and its height's scale and offset

flat in vec4 layer_slots;
flat in vec2 chunk_corner;
in vec2 cell;
in vec3 tint, highlight, lamp_light;

// 4-bit maps: each layer is painted over those before it.
vec4 painted_weights(vec3 alpha) {
    vec3 rest = 1.0 - alpha;
    return vec4(rest.x * rest.y * rest.z, alpha.x * rest.y * rest.z, alpha.y * rest.z, alpha.z);
}

// 8-bit maps hold the weights themselves. The first layer takes what is left.
vec4 stored_weights(vec3 alpha) {
    return vec4(1.0 - min(alpha.x + alpha.y + alpha.z, 1.0), alpha);
}

// Height texturing: the highest layer pushes the others back.
vec4 height_weights(vec4 weights, vec4 heights) {
    weights *= heights;
    weights *= 1.0 - clamp(max(max(weights.x, weights.y), max(weights.z, weights.w)) - weights, 0.0, 1.0);
    return weights / max(dot(weights, vec4(1.0)), 1e-9);
}

vec2 slot_coord(int n) {
    return cell * slot_coords[n].x + fract(slot_coords[n].yz * time);
}

// GLSL 3.30 cannot index samplers, so EACH_SLOT is a list of calls: CALL(slot, colours, heights).
#define READ_HEIGHT(n, colors, height_map) \
    layers = equal(layer_slots, vec4(n)); \
    if (any(layers)) heights += vec4(layers) * (texture(height_map, slot_coord(n)).a * slot_looks[n].z + slot_looks[n].w);

#define READ_COLOR(n, colors, height_map) \
    layers = equal(layer_slots, vec4(n)); \
    if (any(layers)) { \
        vec4 part = texture(colors, slot_coord(n)) * dot(vec4(layers), weights); \
        color += vec4(part.rgb, part.a * slot_looks[n].y); \
        unlit += part.rgb * slot_looks[n].x; \
    }

Shaded Terrain() {
    // The maps of the chunks lie side by side. Staying between a map's outer texels keeps its neighbours out.
    vec2 texel = chunk_corner * 8.0 + clamp((cell - chunk_corner) * 8.0, 0.5, 63.5);
    vec4 maps = texture(texture0, texel / 1024.0);
    bvec4 layers;

#if HEIGHT_TEXTURING
    vec4 heights = vec4(0.0);
    EACH_SLOT(READ_HEIGHT)
    vec4 weights = height_weights(stored_weights(maps.rgb), heights);
#elif EIGHT_BIT_ALPHA
    vec4 weights = stored_weights(maps.rgb);
#else
    vec4 weights = painted_weights(maps.rgb);
#endif

    vec4 color = vec4(0.0);
    vec3 unlit = vec3(0.0);
    EACH_SLOT(READ_COLOR)

    float sunlit = 1.0 - maps.a;
    vec3 shade = tint * (0.7 + 0.3 * sunlit);
    Shaded shaded = Shaded((color.rgb - unlit) * shade, unlit * shade + highlight * color.a * sunlit, 1.0);
#if LAMP_LIGHT
    vec3 lit = color0.rgb * shaded.diffuse;
    shaded.emissive += sqrt(lit * lit + color.rgb * color.rgb * max(lamp_light, 0.0)) - lit;
#endif
    return shaded;
}
