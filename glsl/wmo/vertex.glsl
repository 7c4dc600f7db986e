// The client's vertex shaders for buildings. Each places its textures; batch.vert lights the vertex.

vec4 coordinates(vec2 uv) { return vec4(uv, 0.0, 1.0); }

// The reflected view, with no scale or bias: the texture repeats.
vec4 Refl(Vertex v) { return coordinates(GxTexGen_Reflection(v).xy); }

// OpenGL's sphere map, turned half round.
vec4 Env(Vertex v) { return coordinates(1.0 - GxTexGen_Sphere(v).xy); }

void MapObjDiffuse_T1(Vertex v) { coord0 = coordinates(tc0); }

void MapObjSpecular_T1(Vertex v) { coord0 = coordinates(tc0); }

void MapObjDiffuse_T1_Refl(Vertex v) { coord0 = coordinates(tc0); coord1 = Refl(v); }

void MapObjDiffuse_T1_Env_T2(Vertex v) { coord0 = coordinates(tc0); coord1 = Env(v); coord2 = coordinates(tc1); }

void MapObjDiffuse_Comp(Vertex v) { coord0 = coordinates(tc0); coord1 = coordinates(tc1); }

void MapObjDiffuse_Comp_Refl(Vertex v) { MapObjDiffuse_Comp(v); coord2 = Refl(v); }

// The second layer lies as the ground's textures do.
void MapObjDiffuse_Comp_Terrain(Vertex v) { coord0 = coordinates(tc0); coord1 = coordinates(v.world.xy * 0.24); }

void MapObjDiffuse_CompAlpha(Vertex v) { MapObjDiffuse_Comp(v); coord2 = coordinates(tc2); }

void MapObjParallax_Vertex(Vertex v) {
    coord0 = coordinates(tc0);
    coord2 = coord3 = coord5 = coordinates(tc1);
    coord4 = coordinates(tc2);
}

// Each of four layers has a picture and a height map, which share a coordinate set.
void MapObjShader23_Vertex(Vertex v) {
    coord0 = Env(v);
    coord1 = coordinates(tc0);
    coord2 = coordinates(tc1);
    coord3 = coordinates(tc2);
    coord4 = coordinates(tc3);
}
