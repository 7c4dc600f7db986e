/* Particles as a game steps them: every one is moved each frame, and its quad written to a vertex buffer. */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* A plane emitter. Each key is red, green, blue, alpha and half-size, at birth, at the midpoint and at death. */
typedef struct { float rate, life, speed, variation, vertical, horizontal, side, gravity, drag, additive, keys[3][5]; } Kind;
typedef struct { float place[3], velocity[3], age; } Particle;
typedef struct { const Kind *kind; float origin[3], owed, depth; int count, capacity, first; Particle *particles; } Emitter;
typedef struct { float place[3]; uint8_t color[4]; float uv[2]; } Vertex;

static Emitter *emitters;
static int emitter_count, kind_count, capacity, log_indices, *order;
static GLuint particle_array, log_array;
static uint32_t seed = 1;

static float chance(void) {  /* from -1 to 1 */
    seed ^= seed << 13, seed ^= seed >> 17, seed ^= seed << 5;
    return (int32_t)seed / 2147483648.0f;
}

static GLuint new_array(const void *vertices, int quads, GLenum usage) {
    GLuint array, buffers[2];
    glGenVertexArrays(1, &array), glBindVertexArray(array), glGenBuffers(2, buffers);
    uint32_t *indices = malloc(quads * 6 * sizeof *indices);
    for (int n = 0; n < quads * 6; n++) indices[n] = n / 6 * 4 + (int[]){0, 1, 2, 3, 2, 1}[n % 6];
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[0]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, quads * 6 * sizeof *indices, indices, GL_STATIC_DRAW);
    free(indices);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ARRAY_BUFFER, quads * 4 * sizeof(Vertex), vertices, usage);
    glVertexPointer(3, GL_FLOAT, sizeof(Vertex), 0);
    glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(Vertex), (void *)12);
    glTexCoordPointer(2, GL_FLOAT, sizeof(Vertex), (void *)16);
    glEnableClientState(GL_VERTEX_ARRAY), glEnableClientState(GL_COLOR_ARRAY), glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    return array;
}

/* Texture n + 1 is that of a model's emitter n. The logs, a square of this half-size that faces +X, have the first. */
void start(const Kind *kinds, int kinds_each, const float *origins, int models, const uint8_t *texels, int side, float logs) {
    for (int n = 0; n < emitter_count; n++) free(emitters[n].particles);
    kind_count = kinds_each, emitter_count = kinds_each * models, capacity = 0;
    emitters = realloc(emitters, emitter_count * sizeof *emitters);
    order = realloc(order, models * sizeof *order);
    for (int n = 0; n < emitter_count; n++) {
        const float *at = origins + 3 * (order[n / kinds_each] = n / kinds_each);
        Emitter *e = emitters + n;
        *e = (Emitter){kinds + n % kinds_each, {at[0], at[1], at[2]}};
        capacity += e->capacity = 1.15f * e->kind->rate * e->kind->life + 1;
        e->particles = malloc(e->capacity * sizeof(Particle));
    }
    Vertex square[4];
    for (int n = 0; n < 4; n++)
        square[n] = (Vertex){{0, n & 2 ? logs : -logs, n & 1 ? -logs : logs}, {255, 255, 255, 255}, {n >> 1, n & 1}};
    log_indices = logs ? 6 : 0, log_array = new_array(square, 1, GL_STATIC_DRAW);
    particle_array = new_array(0, capacity, GL_STREAM_DRAW);
    for (int n = 0; n < kinds_each; n++) {
        glBindTexture(GL_TEXTURE_2D, n + 1);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        glGenerateMipmap(GL_TEXTURE_2D);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    }
    glEnable(GL_TEXTURE_2D), glEnable(GL_DEPTH_TEST);
    glAlphaFunc(GL_GEQUAL, 1 / 255.0f);
}

static void step(Emitter *e, float h) {
    const Kind *k = e->kind;
    float kept = 1 - fminf(k->drag * h, 1);
    for (int n = 0; n < e->count;) {
        Particle *p = e->particles + n;
        if ((p->age += h) >= k->life) {
            *p = e->particles[--e->count];
            continue;
        }
        for (int i = 0; i < 3; i++) p->place[i] += p->velocity[i] * h;
        p->place[2] -= k->gravity * h * h / 2, p->velocity[2] -= k->gravity * h;
        for (int i = 0; i < 3; i++) p->velocity[i] *= kept;
        n++;
    }
    for (e->owed += k->rate * h; e->owed >= 0.5f && e->count < e->capacity; e->owed--) {
        float tilt = chance() * k->vertical, turn = chance() * k->horizontal;
        float speed = k->speed * (1 + chance() * k->variation), level = speed * sinf(tilt);
        e->particles[e->count++] = (Particle){
            {e->origin[0] + chance() * k->side / 2, e->origin[1] + chance() * k->side / 2, e->origin[2]},
            {level * cosf(turn), level * sinf(turn), speed * cosf(tilt)}};
    }
}

/* `view` is given row by row, so its first rows are the camera's right and up. */
static Vertex *fill(const Emitter *e, const float *view, Vertex *restrict out) {
    float halves = 2 / e->kind->life;
    for (const Particle *p = e->particles; p < e->particles + e->count; p++) {
        float share = p->age * halves, look[5];
        const float (*key)[5] = e->kind->keys + (share >= 1);
        share -= share >= 1;
        for (int i = 0; i < 5; i++) look[i] = key[0][i] + (key[1][i] - key[0][i]) * share;
        Vertex v = {.color = {look[0] * 255, look[1] * 255, look[2] * 255, look[3] * 255}};
        for (int corner = 0; corner < 4; corner++) {
            float x = corner & 2 ? look[4] : -look[4], y = corner & 1 ? -look[4] : look[4];
            for (int i = 0; i < 3; i++) v.place[i] = p->place[i] + x * view[i] + y * view[4 + i];
            v.uv[0] = corner >> 1, v.uv[1] = corner & 1;
            *out++ = v;
        }
    }
    return out;
}

static int farther(const void *a, const void *b) {
    float first = emitters[*(const int *)a * kind_count].depth, second = emitters[*(const int *)b * kind_count].depth;
    return (first > second) - (first < second);
}

void advance(float h) {
    for (int n = 0; n < emitter_count; n++) step(emitters + n, h);
}

static void draw_logs(const float *view) {
    glDisable(GL_BLEND), glDisable(GL_ALPHA_TEST), glBindTexture(GL_TEXTURE_2D, 1), glBindVertexArray(log_array);
    for (const Emitter *e = emitters; log_indices && e < emitters + emitter_count; e += kind_count) {
        glLoadTransposeMatrixf(view), glTranslatef(e->origin[0], e->origin[1], e->origin[2]);
        glDrawElements(GL_TRIANGLES, log_indices, GL_UNSIGNED_INT, 0);
    }
}

/* The logs, and then each model's emitters, from far to near. All particles share one buffer and one upload. */
void draw(const float *view) {
    for (Emitter *e = emitters; e < emitters + emitter_count; e += kind_count)
        e->depth = view[8] * e->origin[0] + view[9] * e->origin[1] + view[10] * e->origin[2];
    qsort(order, emitter_count / kind_count, sizeof *order, farther);
#define NTH(n) (emitters + order[(n) / kind_count] * kind_count + (n) % kind_count)
    Vertex *vertices = glMapBufferRange(GL_ARRAY_BUFFER, 0, capacity * 4 * sizeof(Vertex),
                                        GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT), *out = vertices;
    for (int n = 0; n < emitter_count; n++) NTH(n)->first = (out - vertices) / 4, out = fill(NTH(n), view, out);
    glUnmapBuffer(GL_ARRAY_BUFFER);
    draw_logs(view);
    glLoadTransposeMatrixf(view), glBindVertexArray(particle_array);
    glEnable(GL_BLEND), glEnable(GL_ALPHA_TEST), glDepthMask(GL_FALSE);
    for (int n = 0, additive = -1; n < emitter_count; n++) {
        const Emitter *e = NTH(n);
        if (additive != e->kind->additive)
            glBlendFunc(GL_SRC_ALPHA, (additive = e->kind->additive) ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA);
        glBindTexture(GL_TEXTURE_2D, n % kind_count + 1);
        glDrawElements(GL_TRIANGLES, 6 * e->count, GL_UNSIGNED_INT, (void *)(24 * (size_t)e->first));
    }
    glDepthMask(GL_TRUE);
}
