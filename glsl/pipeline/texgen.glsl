// One function for each EGxTexGen; Off is one for each coordinate set. None generates q.

vec4 TexCoord0(Vertex v) { return vec4(tc0, 0.0, 1.0); }
vec4 TexCoord1(Vertex v) { return vec4(tc1, 0.0, 1.0); }
vec4 TexCoord2(Vertex v) { return vec4(tc2, 0.0, 1.0); }
vec4 TexCoord3(Vertex v) { return vec4(tc3, 0.0, 1.0); }
vec4 GxTexGen_Object(Vertex v) { return v.object; }
vec4 GxTexGen_World(Vertex v) { return vec4(v.world.xyz, 1.0); }
vec4 GxTexGen_Eye(Vertex v) { return vec4(v.eye.xyz, 1.0); }
vec4 GxTexGen_Reflection(Vertex v) { return vec4(reflect(unit(v.eye.xyz), v.normal), 1.0); }
vec4 GxTexGen_Normal(Vertex v) { return vec4(v.normal, 1.0); }

vec4 GxTexGen_Sphere(Vertex v) {
    vec3 halfway = unit(GxTexGen_Reflection(v).xyz + vec3(0.0, 0.0, 1.0));
    return vec4(halfway.xy * 0.5 + 0.5, 0.0, 1.0);
}
