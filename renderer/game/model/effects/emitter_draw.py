"""The material and the quads of one emitter."""

import numpy as np

import renderer as gx
from renderer.formats.m2.emitters import Flag
from renderer.game.model.effects import drawing
from renderer.game.model.effects.births import Randoms, scrolls_of
from renderer.game.model.effects.bone_path import follow_line
from renderer.game.model.effects.particles import Particles

MANY_SLOTS = 4096  # an emitter with more gets a program that is specialised for its flags
_SHADER_FLAGS = (
    Flag.HEAD,
    Flag.TAIL,
    Flag.INHERITS_VELOCITY,
    Flag.ALONG_VELOCITY,
    Flag.SCALED,
    Flag.GROWING_TAIL,
    Flag.FLAT,
    Flag.SPINS_ABOUT_EDGE,
)


def emitter_draws(particles: Particles) -> list[drawing.EffectDraw]:
    """The one draw of an emitter's quads, if it has any."""
    if not particles.source.stages:
        return []
    emitter, row = particles.emitter, particles.blend.row
    solid = particles.blend.solid
    material = gx.Material(
        row.blend,
        particles.source.stages,
        shader=_shader(particles),
        alpha_ref=row.alpha_ref,
        lit=not emitter.flags & (Flag.UNLIT | Flag.MULTI_TEXTURE) and row.grey is None,
        fogged=Flag.UNFOGGED not in emitter.flags,
        cull=False,
        depth_write=solid,
        name=particles.source.name,
    )
    quads_each = (emitter.flags & (Flag.HEAD | Flag.TAIL)).bit_count()
    mesh = drawing.quads(particles.slots * quads_each, particles.bounds.box)
    priority, centre = int(emitter.fields["priority"]), particles.path.matrices[:, :, 3].mean(axis=0)
    return [drawing.EffectDraw(mesh, material, priority, False, centre, solid)]


def _shader(particles: Particles) -> gx.Shader:
    emitter, emitted, path = particles.emitter, particles.emitted, particles.path
    fields, (color, alpha), name = emitter.fields, emitter.multipliers, "Particle_Mod"
    births = emitted.births.view(np.float32).reshape(len(emitted.births), -1, 4)
    if len(particles.source.stages) > 1:
        births = np.hstack([births, scrolls_of(emitter, Randoms(len(births), emitter.number, 0, 0))])
        name = f"Particle_{3 if Flag.THREE_COLORS in emitter.flags else 2}ColorTex_3AlphaTex"
        alpha *= 2 if Flag.ALPHA_TIMES_4 in emitter.flags else 1
    follow = fields["follow"] if Flag.FOLLOWS in emitter.flags else None
    constants = {
        **drawing.table_constants(
            emitted.schedule, particles.slots, path, follow, particles.life_table, births
        ),
        "longest_life": particles.life,
        "cell_grid": emitter.grid,
        "tail_length": fields["tail_length"],
        "twinkle": emitter.twinkle,
        "wind": fields["wind"],
        "follow_line": follow_line(fields["follow"]),
        "texture_scales": fields["texture_scales"] / 32,
        "multipliers": (color, alpha),
    }
    return drawing.effect_shader(
        "emitter.vert", name, path, _flags(particles), constants, many=particles.slots > MANY_SLOTS
    )


def _flags(particles: Particles) -> dict[str, bool]:
    emitter, local = particles.emitter, particles.emitted.local
    _, share, least, greatest = emitter.twinkle
    return {str(flag.name): flag in emitter.flags for flag in _SHADER_FLAGS} | {
        "LOCAL": local,
        "FOLLOWS": Flag.FOLLOWS in emitter.flags and not local,
        "SORTED": particles.is_sorted,
        "TURNS_IN_PLANE": emitter.late and Flag.FLAT in emitter.flags,
        "TWINKLES": share < 1 or not least == greatest == 1,
        "CUTS_OFF": emitter.cutoff.keyed,
    }
