// A material's values by name. `material(row)` reads a uniform, or for merged and pooled draws a table.

float alpha_ref()       { return material(ROW_OUTPUT).x; }  // 0 to 255
float blend_option()    { return material(ROW_OUTPUT).y; }  // its EGxBlend, or a merged program's own number
float constant_alpha()  { return material(ROW_OUTPUT).z; }
float culled_facing()   { return material(ROW_OUTPUT).w; }  // -1 the front, 1 the back, 0 neither
vec4  depth_rule()      { return material(ROW_DEPTH); }     // passes when less, equal, greater; writes

float neutral_grey()    { return material(ROW_FOG).x; }     // what the blend mode fades to in fog
float takes_fog_color() { return material(ROW_FOG).y; }     // 1 if it fades to the fog's colour instead
float is_fogged()       { return material(ROW_FOG).z; }

float color_option(int stage)   { return material(ROW_OPTIONS + stage).x; }
float alpha_option(int stage)   { return material(ROW_OPTIONS + stage).y; }
float sampler_option(int stage) { return material(ROW_OPTIONS + stage).z; }
vec4  stage_constant(int stage) { return material(ROW_CONSTANTS + stage); }

// Where a point of a stage's picture lies in an array texture.
vec3 in_layer(int stage, vec2 uv) {
#if POOLED
    vec4 place = material(ROW_STAGES + ROWS_A_STAGE * stage);
    return vec3(uv * place.xy, place.w);
#else
    return vec3(uv, material(ROW_OPTIONS + stage).w);
#endif
}

#if IS_VERTEX_SHADER
vec3  material_emissive()  { return material(ROW_EMISSIVE).rgb; }
bool  is_lit()             { return material(ROW_EMISSIVE).w > 0.0; }
vec3  material_specular()  { return material(ROW_SPECULAR).rgb; }
float material_shininess() { return material(ROW_SPECULAR).w; }

vec2  coord_scale(int stage)  { return material(ROW_STAGES + ROWS_A_STAGE * stage).xy; }
float coord_shift(int stage)  { return material(ROW_STAGES + ROWS_A_STAGE * stage).z; }
float coord_option(int stage) { return material(ROW_STAGES + ROWS_A_STAGE * stage).w; }

mat4 stage_matrix(int stage) {
    int row = ROW_STAGES + ROWS_A_STAGE * stage + 1;
    return transpose(mat4(material(row), material(row + 1), material(row + 2), material(row + 3)));
}
#endif
