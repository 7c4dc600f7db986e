// The values of a batch that is not part of a model: its material's colour, constants and stage matrices.

vec4 batch_color() { return vec4(1.0); }
vec4 batch_weights() { return texture_weights; }
vec3 batch_light(Vertex v) { return color0.rgb; }
vec2 batch_uv(int n, vec2 uv) { return (stage_matrix(n * M2_T2_STAGE) * vec4(uv, 0.0, 1.0)).xy; }
