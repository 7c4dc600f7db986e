"""The user's camera. It either orbits a target or flies."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

import renderer as gx

# To the camera's right, forward along its view, and up in the world.
FLIGHT_KEYS = {
    "W": (0, 1, 0),
    "S": (0, -1, 0),
    "A": (-1, 0, 0),
    "D": (1, 0, 0),
    "Q": (0, 0, -1),
    "E": (0, 0, 1),
}

ORBIT_DEGREES, LOOK_DEGREES = 180, 90  # for a drag of one window height
ZOOM_PER_NOTCH, SPEED_PER_NOTCH, FLIGHT_SECONDS_PER_NOTCH = 0.85, 1.25, 0.25  # of the wheel
RANGE = 1000.0  # the distance and the speed stay within this factor of the scene's own
SHIFT_SPEED = 5.0
TAP_SECONDS, LONGEST_STEP_SECONDS = 1 / 30, 5.0
# A window's events carry no times. During a slow frame, a key's repeats show about how long it was held.
REPEAT_DELAY, REPEAT_SECONDS = 0.5, 1 / 25
REST_SECONDS = 0.25  # a camera that has not moved for this long is at rest
NEAR_SECONDS = 0.01  # in flight, the near plane is as far away as the scene's own speed goes in this time
WIDEST_FOV = 60.0


class Navigation:
    def __init__(self, scene: gx.Scene) -> None:
        self.home = self.camera = scene.camera_in_use()
        self.flying = scene.fly_speed > 0
        self.speed = self._own_speed = scene.fly_speed or self.home.distance / 2
        self.in_motion = False
        self._held: set[str] = set()
        self._repeats: dict[str, int] = {}  # of the keys that were pressed since the last tick
        self._held_at_last_tick: set[str] = set()
        self._last_tick = -math.inf
        self._ticked, self._rests_at = self.camera, -math.inf

    @property
    def is_steering(self) -> bool:
        """Whether keys that are held will move the camera at the next tick."""
        return self.flying and bool(self._held & FLIGHT_KEYS.keys())

    def follow(self, scene: gx.Scene) -> None:
        """Take a reloaded scene's camera, unless the user has moved this one."""
        if self.camera is self.home:
            self.camera = self._ticked = scene.camera_in_use()
        self.home = scene.camera_in_use()

    def toggle_flying(self) -> None:
        self.flying = not self.flying

    def press(self, key: str) -> None:
        self._held.add(key)
        self._repeats[key] = 0

    def repeat(self, key: str) -> None:
        if key in self._repeats:
            self._repeats[key] += 1

    def release(self, key: str) -> None:
        self._held.discard(key)

    def tick(self, now: float) -> bool:
        """Fly on to this reading of the clock, and tell whether the camera has moved since the last."""
        keys = self._held_at_last_tick | self._repeats.keys()
        seconds = min(now - self._last_tick, LONGEST_STEP_SECONDS)
        steps = [
            np.multiply(FLIGHT_KEYS[key], self._seconds_held(key, seconds))
            for key in keys & FLIGHT_KEYS.keys()
        ]
        if steps and self.flying:
            self._fly(np.sum(steps, axis=0) * (SHIFT_SPEED if "Shift" in keys else 1))
        self._held_at_last_tick, self._repeats, self._last_tick = self._held.copy(), {}, now
        moved, self._ticked = self.camera is not self._ticked, self.camera
        if moved:
            self._rests_at = now + REST_SECONDS
        self.in_motion = now < self._rests_at
        return moved

    def go_to(self, camera: gx.Camera) -> None:
        self.camera, self.flying = camera, True

    def drag(self, right: float, down: float, pans: bool, aspect: float) -> None:
        """The distances are in heights of the window."""
        camera = self.camera
        if self.flying:
            turned = camera.orbited(-right * LOOK_DEGREES, down * LOOK_DEGREES)
            target = np.subtract(turned.target, turned.eye) + camera.eye
            self.camera = replace(camera, target=tuple(target))
        elif pans:
            self.camera = camera.panned(-right, down, aspect)
        else:
            self.camera = camera.orbited(-right * ORBIT_DEGREES, down * ORBIT_DEGREES)

    def wheel(self, notches: float) -> None:
        notches = max(-20, min(20, notches))
        if not self.flying:
            distance = _in_range(self.camera.distance * ZOOM_PER_NOTCH**notches, self.home.distance)
            self.camera = self.camera.zoomed(distance / self.camera.distance)
        elif self.is_steering:
            self.speed = _in_range(self.speed * SPEED_PER_NOTCH**notches, self._own_speed)
        else:
            self._fly((0, notches * FLIGHT_SECONDS_PER_NOTCH, 0))

    def frame(self, points: ArrayLike, aspect: float) -> None:
        """Show these points from the present direction."""
        old = self.camera
        new = gx.Camera.framing(points, *old.angles, fov=old.fov, aspect=aspect)
        # The points can be a tiny part, and the rest of the scene must stay inside the far plane.
        far = max(new.depth_range[1], self.home.depth_range[1])
        self.camera = replace(new, orthographic=old.orthographic, far=far)

    def _seconds_held(self, key: str, since_last_tick: float) -> float:
        if key in self._held_at_last_tick:  # one that was released is taken to have been held half the time
            return since_last_tick if key in self._held else since_last_tick / 2
        repeats = self._repeats[key]
        return min(REPEAT_DELAY + repeats * REPEAT_SECONDS, since_last_tick) if repeats else TAP_SECONDS

    def _fly(self, seconds: ArrayLike) -> None:
        """Fly for so long in each of the three directions of FLIGHT_KEYS."""
        camera = self.camera
        right, _, back = camera.precise_view[:3, :3]
        eye = camera.eye + self.speed * (np.asarray(seconds) @ [right, -back, (0, 0, 1)])
        near, far = camera.depth_range
        self.camera = replace(
            camera,
            eye=tuple(eye),
            target=tuple(eye - back * min(camera.distance, self._own_speed)),  # the middle of a later orbit
            fov=max(camera.fov, self._fov_at(eye)),
            orthographic=False,
            near=min(near, self._own_speed * NEAR_SECONDS),
            far=far,
        )

    def _fov_at(self, eye: ArrayLike) -> float:
        """The field of view that frames a building is too narrow for its rooms, so it widens on the way in.

        It widens so slowly that what lies ahead still grows in the picture.
        """
        left = float(np.linalg.norm(np.subtract(eye, self.home.target))) / self.home.distance
        half = math.atan2(math.tan(math.radians(self.home.fov) / 2), math.sqrt(left))
        return min(2 * math.degrees(half), WIDEST_FOV)


def _in_range(value: float, own: float) -> float:
    return max(own / RANGE, min(own * RANGE, value))
