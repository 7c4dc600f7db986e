/* A fixed-function draw loop that skips redundant state. For the benchmark only. */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <string.h>

typedef struct { int op, scale, args[3]; } Op;
typedef struct { int texture; Op color, alpha; } Stage;
typedef struct { int blended, factors[4], alpha_ref, depth_write, fog_grey, stage_count; Stage stages[2]; } Material;
typedef struct { int array, count, index_type; } Mesh;

#define DIFFERS(field) (!old || memcmp(&old->field, &new->field, sizeof new->field))

static void toggle(GLenum capability, int on) { (on ? glEnable : glDisable)(capability); }

static void set_op(const Op *op, GLenum combine, GLenum scale, GLenum source0) {
    glTexEnvi(GL_TEXTURE_ENV, combine, op->op);
    glTexEnvi(GL_TEXTURE_ENV, scale, op->scale);
    for (int i = 0; i < 3; i++) glTexEnvi(GL_TEXTURE_ENV, source0 + i, op->args[i]);
}

static void set_material(const Material *old, const Material *new) {
    if (DIFFERS(blended)) toggle(GL_BLEND, new->blended);
    if (DIFFERS(factors)) glBlendFuncSeparate(new->factors[0], new->factors[1], new->factors[2], new->factors[3]);
    if (DIFFERS(alpha_ref)) {
        toggle(GL_ALPHA_TEST, new->alpha_ref);
        glAlphaFunc(GL_GEQUAL, new->alpha_ref / 255.0f);
    }
    if (DIFFERS(depth_write)) glDepthMask(new->depth_write);
    if (DIFFERS(fog_grey)) {
        float grey = new->fog_grey / 255.0f;
        glFogfv(GL_FOG_COLOR, (float[]){grey, grey, grey, 1});
    }
    for (int i = 0; i < new->stage_count; i++) {
        if (!DIFFERS(stages[i])) continue;
        if (new->stage_count > 1) glActiveTexture(GL_TEXTURE0 + i);
        if (DIFFERS(stages[i].texture)) glBindTexture(GL_TEXTURE_2D, new->stages[i].texture);
        if (DIFFERS(stages[i].color)) set_op(&new->stages[i].color, GL_COMBINE_RGB, GL_RGB_SCALE, GL_SOURCE0_RGB);
        if (DIFFERS(stages[i].alpha)) set_op(&new->stages[i].alpha, GL_COMBINE_ALPHA, GL_ALPHA_SCALE, GL_SOURCE0_ALPHA);
    }
}

void draw(int count, const int *order, const int *mesh_of, const int *material_of, const float *transforms,
          const Mesh *meshes, const Material *materials) {
    const Material *material = 0;
    const Mesh *mesh = 0;
    for (int turn = 0; turn < count; turn++) {
        int n = order[turn];
        if (material != materials + material_of[n]) {
            set_material(material, materials + material_of[n]);
            material = materials + material_of[n];
        }
        if (mesh != meshes + mesh_of[n]) glBindVertexArray((mesh = meshes + mesh_of[n])->array);
        glLoadTransposeMatrixf(transforms + 16 * n);
        glDrawElements(GL_TRIANGLES, mesh->count, mesh->index_type, 0);
    }
}
