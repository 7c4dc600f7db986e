/* A loop that culls a tile's chunks and batches, and makes one draw for each that is left. For the benchmark only. */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

typedef struct { int program, place_location, array, textures[5], blended, factors[4], depth_write, cull; } State;
typedef struct {
    float middle[3], half[3]; /* its box */
    float place[16];          /* three rows of a transform; then the alpha reference, whether it is lit, and alpha */
    int state, first, count;
} Draw;

#define DIFFERS(field) (!old || memcmp(&old->field, &new->field, sizeof new->field))

static void toggle(GLenum capability, int on) { (on ? glEnable : glDisable)(capability); }

static void set_state(const State *old, const State *new) {
    if (DIFFERS(program)) glUseProgram(new->program);
    if (DIFFERS(array)) glBindVertexArray(new->array);
    for (int unit = 0; unit < 5; unit++)
        if (new->textures[unit] && DIFFERS(textures[unit])) glBindTextureUnit(unit, new->textures[unit]);
    if (DIFFERS(blended)) toggle(GL_BLEND, new->blended);
    if (DIFFERS(factors)) glBlendFuncSeparate(new->factors[0], new->factors[1], new->factors[2], new->factors[3]);
    if (DIFFERS(depth_write)) glDepthMask(new->depth_write);
    if (DIFFERS(cull)) toggle(GL_CULL_FACE, new->cull);
}

static int visible(const Draw *draw, const float *planes) {
    for (const float *plane = planes; plane < planes + 24; plane += 4) {
        float reach = plane[3];
        for (int i = 0; i < 3; i++) reach += plane[i] * draw->middle[i] + fabsf(plane[i]) * draw->half[i];
        if (reach < 0) return 0;
    }
    return 1;
}

/* Returns how many draws it made. */
int draw(int count, const Draw *draws, const State *states, const float *planes) {
    const State *state = 0;
    int made = 0;
    for (const Draw *draw = draws; draw < draws + count; draw++) {
        if (!visible(draw, planes)) continue;
        if (state != states + draw->state) {
            set_state(state, states + draw->state);
            state = states + draw->state;
        }
        if (state->place_location >= 0) glUniform4fv(state->place_location, 4, draw->place);
        glDrawElements(GL_TRIANGLES, draw->count, GL_UNSIGNED_INT, (void *)(4 * (size_t)draw->first));
        made++;
    }
    return made;
}
