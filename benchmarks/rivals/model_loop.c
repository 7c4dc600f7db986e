/* A loop that is handed models' finished poses and sorted draws, and only draws. For the benchmark only. */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    int program, place_location, look_location, array, first, count, texture;
    int blended, factors[4], depth_write, cull;
    float look[8]; /* the colour; then the alpha reference and whether it is lit */
} Batch;

#define DIFFERS(field) (!old || memcmp(&old->field, &new->field, sizeof new->field))

static void toggle(GLenum capability, int on) { (on ? glEnable : glDisable)(capability); }

static void set_batch(const Batch *old, const Batch *new) {
    if (DIFFERS(program)) glUseProgram(new->program);
    if (DIFFERS(program) || DIFFERS(look)) glUniform4fv(new->look_location, 2, new->look);
    if (DIFFERS(array)) glBindVertexArray(new->array);
    if (DIFFERS(texture)) glBindTexture(GL_TEXTURE_2D, new->texture);
    if (DIFFERS(blended)) toggle(GL_BLEND, new->blended);
    if (DIFFERS(factors)) glBlendFuncSeparate(new->factors[0], new->factors[1], new->factors[2], new->factors[3]);
    if (DIFFERS(depth_write)) glDepthMask(new->depth_write);
    if (DIFFERS(cull)) toggle(GL_CULL_FACE, new->cull);
}

/* A place is three rows of a transform, and then the first row of its pose. */
void draw(int count, const int *batch_of, const float *places, const Batch *batches, int pose_bytes, const float *poses) {
    const Batch *batch = 0;
    if (pose_bytes) glBufferData(GL_TEXTURE_BUFFER, pose_bytes, poses, GL_STREAM_DRAW);
    for (int n = 0; n < count; n++) {
        if (batch != batches + batch_of[n]) {
            set_batch(batch, batches + batch_of[n]);
            batch = batches + batch_of[n];
        }
        glUniform4fv(batch->place_location, 4, places + 16 * n);
        glDrawElements(GL_TRIANGLES, batch->count, GL_UNSIGNED_SHORT, (void *)(2 * (size_t)batch->first));
    }
}
