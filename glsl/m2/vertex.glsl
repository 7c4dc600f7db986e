// The client's M2 vertex shaders, in the order of renderer/gx/m2_shaders.py. Each places its textures.
// A batch has two texture matrices. The first texture's moves T1; T2 takes that of the texture that reads it.

flat out vec4 weights;
out float edge_fade;

vec4 T1;   // the vertex's first set of coordinates
vec4 T2;   // the vertex's second set of coordinates
vec4 Env;  // the coordinates of a reflection

void find_coordinates(Vertex v) {
    T1 = vec4(batch_uv(0, tc0), 0.0, 1.0);
    T2 = vec4(batch_uv(1, tc1), 0.0, 1.0);
    // OpenGL's sphere map, turned half round. No matrix moves it.
    Env = vec4(1.0 - GxTexGen_Sphere(v).xy, 0.0, 1.0);
}

// A surface fades out as it turns edge-on to the eye.
void fade_edges(Vertex v) {
    float facing = dot(-unit(v.eye.xyz), v.normal);
    facing = M2_TWO_SIDED ? abs(facing) : max(facing, 0.0);
    edge_fade = clamp(2.7 * facing * facing - 0.4, 0.0, 1.0);
}

void Diffuse_T1(Vertex v) { coord0 = T1; }

void Diffuse_T2(Vertex v) { coord0 = T2; }

void Diffuse_Env(Vertex v) { coord0 = Env; }

void Diffuse_T1_T1(Vertex v) { coord0 = coord1 = T1; }

void Diffuse_T1_T2(Vertex v) { coord0 = T1; coord1 = T2; }

void Diffuse_T1_Env(Vertex v) { coord0 = T1; coord1 = Env; }

void Diffuse_Env_T1(Vertex v) { coord0 = Env; coord1 = T1; }

void Diffuse_Env_T2(Vertex v) { coord0 = Env; coord1 = T2; }

void Diffuse_Env_Env(Vertex v) { coord0 = coord1 = Env; }

void Diffuse_T1_Env_T1(Vertex v) { coord0 = coord2 = T1; coord1 = Env; }

void Diffuse_T1_Env_T2(Vertex v) { coord0 = T1; coord1 = Env; coord2 = T2; }

void Diffuse_T1_T1_T1(Vertex v) { coord0 = coord1 = coord2 = T1; }

void Diffuse_T1_T2_T1(Vertex v) { coord0 = coord2 = T1; coord1 = T2; }

void Diffuse_T1_T1_T1_T2(Vertex v) { coord0 = coord1 = coord2 = T1; coord3 = T2; }

// A model has no third set of coordinates, so the second stands in.
void Diffuse_T1_T2_T3(Vertex v) { coord0 = T1; coord1 = coord2 = T2; }

// It also reads a vertex colour, which a model does not have.
void Color_T1_T2_T3(Vertex v) { Diffuse_T1_T2_T3(v); }

void Diffuse_EdgeFade_T1(Vertex v) { Diffuse_T1(v); fade_edges(v); }

void Diffuse_EdgeFade_Env(Vertex v) { Diffuse_Env(v); fade_edges(v); }

void Diffuse_EdgeFade_T1_T2(Vertex v) { Diffuse_T1_T2(v); fade_edges(v); }
