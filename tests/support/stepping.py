"""Particles and ribbons the plain way: stepped as the client steps them, and drawn as ordinary quads.

It shares no code with the renderer's effects, and takes the builders' values, so it knows nothing of chance.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from tests.support import m2_effects as fx
from tests.support.m2_files import Track

STEP = 1 / 60
UP = np.array([0.0, 0.0, 1.0])
CORNERS = [(-1, 1), (-1, -1), (1, 1), (1, -1)]


@dataclass
class Particle:
    place: np.ndarray
    velocity: np.ndarray
    life: float
    age: float = 0.0
    counter: float = 0.0  # of the children that it owes
    frame: np.ndarray = field(default_factory=lambda: np.eye(4))  # that it was born in


def value(track, time, default=0.0, period=1.0):
    """A builder's constant or Track at a time."""
    if not isinstance(track, Track):
        return default if track is None else np.asarray(track, float)
    moment = round(time * 1000, 3) % (period * 1000)
    if not track.smooth:
        return np.asarray([each for at, each in track.keys if at <= moment][-1], float)
    return over(track.keys, moment)


def over(keys, at):
    times, values = zip(*keys, strict=True)
    columns = np.array(values, float).reshape(len(keys), -1).T
    return np.array([np.interp(at, times, column) for column in columns]).squeeze()


def translation(offset):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def unit(vector):
    return vector / np.linalg.norm(vector)


def frame_of(emitter, bone, time):
    """`bone` gives the bone's matrix in the world at a time."""
    quarter_turn = np.array([[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    return bone(time) @ translation(emitter.position) @ quarter_turn


def born(emitter, frame, time):
    if emitter.shape == fx.PLANE:
        place, direction = np.zeros(3), UP
    else:
        place = np.array([value(emitter.a, time), 0, 0])
        direction = UP if emitter.flags & fx.RISES else np.array([1.0, 0, 0])
    if z_source := value(emitter.z_source, time):
        direction = unit(place - z_source * UP)
    velocity = direction * value(emitter.speed, time)
    if not emitter.flags & fx.LOCAL:
        place, velocity = frame[:3, :3] @ place + frame[:3, 3], frame[:3, :3] @ velocity
    return Particle(place, velocity, float(value(emitter.life, time)), frame=frame)


def advance(emitter, particle, movement, centre):
    """One step. It says whether the particle is still alive."""
    if np.ndim(emitter.gravity):
        x, y, length = emitter.gravity[0] / 128, emitter.gravity[1] / 128, emitter.gravity[2] * 0.04238648
        gravity = abs(length) * np.array([x, y, math.copysign(math.sqrt(1 - x * x - y * y), length)])
    else:
        gravity = -emitter.gravity * UP
    particle.age += STEP
    if particle.age < emitter.wind[3]:
        particle.velocity = particle.velocity + np.array(emitter.wind[:3]) * STEP
    if emitter.flags & fx.FOLLOWS and particle.age > 2.01 * STEP:
        slow, least, fast, most = emitter.follow
        share = least + (np.linalg.norm(movement) / STEP - slow) * (most - least) / (fast - slow)
        particle.place = particle.place + np.clip(share, 0, 1) * movement
    particle.place = particle.place + particle.velocity * STEP + gravity * STEP**2 / 2
    leaving = emitter.flags & fx.DIES_LEAVING and (particle.place - centre) @ particle.velocity > 0
    particle.velocity = (particle.velocity + gravity * STEP) * (1 - min(emitter.drag * STEP, 1))
    return particle.age < particle.life and not leaving


def particles(emitter, bone, time, child=None, start=-3.0, stop=math.inf):
    """Those that are alive at a time, or their children. It emits from `start` until `stop`."""
    alive, children, counter, was_on = [], [], 0.0, False
    for step in range(round(start / STEP) + 1, round(time / STEP) + 1):
        now = step * STEP
        frame, before = frame_of(emitter, bone, now), frame_of(emitter, bone, now - STEP)
        centre = np.zeros(3) if emitter.flags & fx.LOCAL else frame[:3, 3]
        children = [each for each in children if advance(child, each, 0, 0)]
        alive = [each for each in alive if advance(emitter, each, (frame - before)[:3, 3], centre)]
        for parent in alive if child else ():
            parent.counter += child.rate * STEP
            if parent.counter > 0.499:
                parent.counter -= 1
                children.append(
                    born(child, translation(parent.place - parent.frame[:3, 3]) @ parent.frame, 0)
                )
                children[-1].velocity += parent.velocity * bool(child.flags & fx.INHERITS)
        if emitter.flags & fx.BURSTS:
            rate = value(emitter.rate, now) * value(emitter.enabled, now, 1)
            count, was_on = int(rate) * (not was_on), rate > 0
        else:
            counter += value(emitter.rate, now - STEP / 2) * value(emitter.enabled, now - STEP / 2, 1) * STEP
            counter -= (count := math.floor(counter + 0.501))
        for _ in range(count * (now < stop)):
            alive.append(born(emitter, frame, now))
            if emitter.flags & fx.INHERITS:
                moved = (frame - frame_of(emitter, bone, now - 1 / 30))[:3, 3]
                alive[-1].velocity += moved * emitter.inheritance
    return children if child else alive


def look(emitter, share, old):
    """The colour, half-size, head cell and tail cell at a share of life."""
    if not old:
        color = [*over(emitter.color, share), over(emitter.alpha, share)]
        cells = (
            math.floor(over(keys, share) + 0.5) if keys else 0
            for keys in (emitter.head_cell, emitter.tail_cell)
        )
        return color, over(emitter.size, share), *cells
    midpoint = max(keys[len(keys) // 2][0] for keys in (emitter.color, emitter.alpha, emitter.size)) or 0.5
    part = int(share >= midpoint)
    y = 0.005 + 0.99 * ((share - midpoint) / (1 - midpoint) if part else share / midpoint)

    def mixed(keys):
        first, last = (np.array([*keys, *keys, *keys][n][1], float) for n in (part, part + 1))
        return first + (last - first) * y

    def cell(first, last, repeats=1):
        run = (abs(last - first) + 1) * (y * repeats % 1)
        return math.floor(first + run if last >= first else first + 1 - run)

    head, tail = emitter.old_head_cells[3 * part :][:3], emitter.old_tail_cells[2 * part :][:2]
    return [*mixed(emitter.color), mixed(emitter.alpha)], mixed(emitter.size), cell(*head), cell(*tail)


def head_axes(emitter, particle, frame, view, velocity, size):
    """The half-axes of a head, in view space."""
    if emitter.flags & fx.ALONG_VELOCITY:
        x, y = unit(-velocity[:2])
        seen = np.linalg.norm(velocity[:2]) / np.linalg.norm(velocity)
        return np.array([x, y, 0]) * size[0] * seen, np.array([-y, x, 0]) * size[1]
    right, up = np.eye(3)[:2]
    if emitter.flags & fx.FLAT:
        axes = frame[:3, :3] if emitter.flags & fx.LOCAL else np.eye(3)
        right, up = (view[:3, :3] @ unit(axis) for axis in axes.T[:2])
    angle = emitter.angle[0] + emitter.spin[0] * particle.age if emitter.spin[0] else 0
    cos, sin = math.cos(angle), math.sin(angle)
    return size[0] * (cos * right + sin * up), size[1] * (cos * up - sin * right)


def particle_quads(emitter, alive, frame, view, old=False):
    """Each quad as four corners, each a position in view space, a colour and texture coordinates."""
    quads = []
    for particle in alive:
        to_view = view @ frame if emitter.flags & fx.LOCAL else view
        centre, velocity = (
            to_view[:3, :3] @ particle.place + to_view[:3, 3],
            to_view[:3, :3] @ particle.velocity,
        )
        color, size, head_cell, tail_cell = look(emitter, particle.age / particle.life, old)
        size = size * emitter.twinkle[2] * (np.linalg.norm(frame[:3, 0]) if emitter.flags & fx.SCALED else 1)
        shapes = []
        if emitter.flags & fx.HEAD:
            x, y = head_axes(emitter, particle, frame, view, velocity, size)
            pivot = centre + y if emitter.flags & fx.ABOUT_EDGE else centre
            shapes.append(([pivot + i * x + j * y for i, j in CORNERS], head_cell))
        if emitter.flags & fx.TAIL:
            grown = particle.age if emitter.flags & fx.GROWING_TAIL else math.inf
            tail = -velocity * min(emitter.tail_length, grown)
            if np.linalg.norm(tail[:2]) < 1 / 36:
                shapes.append(
                    ([centre + np.array([i * size[0], j * size[1], 0]) for i, j in CORNERS], tail_cell)
                )
            else:
                x, y = unit(tail[:2])
                side = np.array([-y * size[1], x * size[0], 0])
                shapes.append(([centre + tail * (i > 0) + j * side for i, j in CORNERS], tail_cell))
        for corners, cell in shapes:
            points = [cell_point(emitter, cell, (1 + i) / 2, (1 - j) / 2) for i, j in CORNERS]
            quads.append([(corner, color, point) for corner, point in zip(corners, points, strict=True)])
    return quads


def cell_point(record, cell, u, v):
    row, column = divmod(cell % (record.rows * record.columns), record.columns)
    return (column + u) / record.columns, (row + v) / record.rows


def ribbon_quads(ribbon, bone, time, view):
    """As `particle_quads`. Edges are laid when a counter of the rate passes a half."""
    edges, counter, fine = [], 0.0, 1 / 600
    for step in range(round(-2 / fine) + 1, round(time / fine) + 1):
        counter += math.ceil(ribbon.rate) * value(ribbon.enabled, (step - 0.5) * fine, 1) * fine
        if counter > 0.499:
            counter -= 1
            edges.append(step * fine)
    edges += [time] * bool(value(ribbon.enabled, time, 1))
    life, cell, vertices = max(ribbon.life, 0.25), int(value(ribbon.cell, time)), []
    for birth in (each for each in edges if time - each < life):
        frame, age = bone(birth) @ translation(ribbon.position), time - birth
        color = [*value(ribbon.color, birth, (1, 1, 1)), value(ribbon.alpha, birth, 1)]
        for v, height in enumerate([-value(ribbon.below, birth), value(ribbon.above, birth)]):
            place = frame[:3, 3] + frame[:3, 1] * height + ribbon.gravity * age**2 * UP
            vertices.append(
                (view[:3, :3] @ place + view[:3, 3], color, cell_point(ribbon, cell, age / life, v))
            )
    return [vertices[n : n + 4] for n in range(0, len(vertices) - 2, 2)]
