"""The material and the quads of one emitter."""

import numpy as np

import renderer as gx
from renderer.formats.m2.emitters import Emitter, Flag
from renderer.game.model.effects import drawing
from renderer.game.model.effects.births import Randoms, scrolls_of
from renderer.game.model.effects.bone_path import follow_line
from renderer.game.model.effects.motion import CLIENT_FRAME
from renderer.game.model.effects.particles import LIFE_STEPS, Particles

MANY_SLOTS = 4096  # an emitter with more is worth a program that holds only what it uses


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
    priority, centre = int(emitter.fields["priority"]), particles.path.frames[:, :, 3].mean(axis=0)
    return [drawing.EffectDraw(mesh, material, priority, drawing.PARTICLES, centre, solid)]


def _shader(particles: Particles) -> gx.Shader:
    emitter, emitted, path = particles.emitter, particles.emitted, particles.path
    fields, (color, alpha), name = emitter.fields, emitter.multipliers, "Particle_Mod"
    births = emitted.births.view(np.float32).reshape(len(emitted.births), -1, 4)
    if len(particles.source.stages) > 1:
        births = np.hstack([births, scrolls_of(emitter, Randoms(len(births), emitter.number, 0, 0))])
        name = f"Particle_{3 if Flag.THREE_COLORS in emitter.flags else 2}ColorTex_3AlphaTex"
        alpha *= 2 if Flag.ALPHA_TIMES_4 in emitter.flags else 1
    follow = fields["follow"] if Flag.FOLLOWS in emitter.flags else None
    cheap = _cheap_switches(emitter, emitted.local)
    constants = {
        **drawing.table_constants(
            emitted.schedule, particles.slots, path, follow, particles.life_table, births
        ),
        "emitter_flags": sum(on << n for n, on in enumerate(cheap.values())),
        "longest_life": particles.life,
        "cell_grid": emitter.grid,
        "tail_length": fields["tail_length"],
        "twinkle": emitter.twinkle,
        "wind": fields["wind"],
        "follow_line": follow_line(fields["follow"]),
        "texture_scales": fields["texture_scales"] / 32,
        "multipliers": (color, alpha),
    }
    return drawing.effect_shader("emitter.vert", name, path, _defines(particles, cheap), constants)


def _cheap_switches(emitter: Emitter, local: bool) -> dict[str, bool]:
    """The shader tests these as it runs, so that most emitters share a few programs."""
    _, share, least, greatest = emitter.twinkle
    flags = Flag.ALONG_VELOCITY, Flag.SCALED, Flag.GROWING_TAIL, Flag.FLAT, Flag.SPINS_ABOUT_EDGE
    return {str(flag.name): flag in emitter.flags for flag in flags} | {
        "LOCAL": local,
        "TURNS_IN_PLANE": emitter.late and Flag.FLAT in emitter.flags,
        "TWINKLES": share < 1 or not least == greatest == 1,
        "CUTS_OFF": emitter.cutoff.keyed,
    }


def _defines(particles: Particles, cheap: dict[str, bool]) -> dict[str, object]:
    flags = particles.emitter.flags
    fixed = {str(flag.name): flag in flags for flag in (Flag.HEAD, Flag.TAIL, Flag.INHERITS_VELOCITY)}
    fixed |= {"FOLLOWS": Flag.FOLLOWS in flags and not particles.emitted.local, "SORTED": particles.is_sorted}
    if particles.slots > MANY_SLOTS:
        fixed |= cheap
    return {
        **{name: f"has_flag({1 << n})" for n, name in enumerate(cheap)},
        **{name: str(on).lower() for name, on in fixed.items()},
        "MULTI_TEXTURE": int(len(particles.source.stages) > 1),
        "LIFE_STEPS": float(LIFE_STEPS),
        "CLIENT_FRAME": CLIENT_FRAME,
    }
