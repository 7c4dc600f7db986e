// The client's Terrain shader: four or eight layers, mixed by alpha maps, with baked shadow and gloss.
//
// The client binds one chunk's textures at a time. Here a draw has many chunks, so it binds all of their
// textures to slots, and each chunk reads those that its layers name. A triangle lies in one chunk, so all
// of its pixels take the same branches, and mip levels are chosen as ever.
//
// texture0:       the tile's alpha maps, and its shadow in alpha. With eight layers, the last four maps lie below.
// slot_coords[n]: the repeats a cell, and the repeats a second that it scrolls by in u and v
// slot_looks[n]:  1 if it is unlit, 1 if its alpha is gloss, and its height's scale and offset
//
// A mat2x4 holds a number for each layer: the first four in one column, and the last four in the other.

flat in vec4 first_slots, last_slots;
flat in vec2 chunk_corner;
in vec2 cell;
in vec3 tint, highlight, lamp_light;

float sum(mat2x4 values) {
    return dot(EIGHT_LAYERS == 1 ? values[0] + values[1] : values[0], vec4(1.0));
}

// 4-bit maps: each layer is painted over those before it.
mat2x4 painted_weights(mat2x4 alpha) {
    mat2x4 weights;
    float rest = 1.0;
    for (int layer = 7; layer > 0; layer--) {
        weights[layer / 4][layer % 4] = alpha[layer / 4][layer % 4] * rest;
        rest *= 1.0 - alpha[layer / 4][layer % 4];
    }
    weights[0].x = rest;
    return weights;
}

// 8-bit maps hold the weights themselves. The first layer takes what is left.
mat2x4 stored_weights(mat2x4 alpha) {
    alpha[0].x = 1.0 - min(sum(alpha), 1.0);
    return alpha;
}

// Height texturing: the highest layer pushes the others back.
mat2x4 height_weights(mat2x4 weights, mat2x4 heights) {
    weights = matrixCompMult(weights, heights);
    vec4 higher = EIGHT_LAYERS == 1 ? max(weights[0], weights[1]) : weights[0];
    float highest = max(max(higher.x, higher.y), max(higher.z, higher.w));
    weights[0] *= 1.0 - clamp(highest - weights[0], 0.0, 1.0);
    weights[1] *= 1.0 - clamp(highest - weights[1], 0.0, 1.0);
    return weights / max(sum(weights), 1e-9);
}

vec2 slot_coord(int n) {
    return cell * slot_coords[n].x + (SCROLLS == 1 ? cycle_phase(slot_coords[n].yz) : vec2(0.0));
}

// 1 for each of the chunk's layers that is painted with this slot.
mat2x4 layers_of(int n) {
    return mat2x4(vec4(equal(first_slots, vec4(n))), vec4(equal(last_slots, vec4(n))) * float(EIGHT_LAYERS));
}

mat2x4 layer_heights = mat2x4(0.0), layer_weights;
vec4 ground_color = vec4(0.0);  // with gloss in alpha
vec3 unlit_color = vec3(0.0);

void add_height(int n, sampler2D height_map, int channel) {
    mat2x4 layers = layers_of(n);
    if (sum(layers) > 0.0) {
        layer_heights += layers * (texture(height_map, slot_coord(n))[channel] * slot_looks[n].z + slot_looks[n].w);
    }
}

void add_color(int n, sampler2D colors) {
    mat2x4 layers = layers_of(n);
    if (sum(layers) > 0.0) {
        vec4 part = texture(colors, slot_coord(n)) * sum(matrixCompMult(layers, layer_weights));
        ground_color += vec4(part.rgb, part.a * slot_looks[n].y);
        unlit_color += part.rgb * slot_looks[n].x;
    }
}

Shaded Terrain() {
    // The maps of the chunks lie side by side. Staying between a map's outer texels keeps its neighbours out.
    vec2 texel = chunk_corner * 8.0 + clamp((cell - chunk_corner) * 8.0, 0.5, 63.5);
    vec2 place = texel / vec2(1024.0, EIGHT_LAYERS == 1 ? 2048.0 : 1024.0);
    vec4 maps = texture(texture0, place);
    mat2x4 alpha = mat2x4(0.0, maps.rgb, EIGHT_LAYERS == 1 ? texture(texture0, place + vec2(0.0, 0.5)) : vec4(0.0));

    // GLSL 3.30 cannot index samplers, so ADD_HEIGHTS and ADD_COLORS hold one call for each slot.
#if HEIGHT_TEXTURING
    ADD_HEIGHTS
    layer_weights = height_weights(stored_weights(alpha), layer_heights);
#elif EIGHT_BIT_ALPHA
    layer_weights = stored_weights(alpha);
#else
    layer_weights = painted_weights(alpha);
#endif
    ADD_COLORS

    float sunlit = 1.0 - maps.a;
    vec3 color = ground_color.rgb, shade = tint * (0.7 + 0.3 * sunlit);
    vec3 gloss = highlight * ground_color.a * sunlit;
    Shaded shaded = Shaded((color - unlit_color) * shade, unlit_color * shade + gloss, 1.0);
#if LAMP_LIGHT
    vec3 lit = color0.rgb * shaded.diffuse;
    shaded.emissive += sqrt(lit * lit + color * color * max(lamp_light, 0.0)) - lit;
#endif
    return shaded;
}
