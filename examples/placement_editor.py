"""Move a map's doodads and buildings: python placement_editor.py MAP.wdt GAME_FOLDER edits.json

A click selects, and a drag moves the selection. R turns, Delete removes and U undoes. The arrows move the
camera, and 1 to 4 hide a kind of scenery. Escape saves the edits, which the next start reads back.
"""

import json
import sys
from pathlib import Path
from typing import Any

import glfw
import numpy as np
from pyglm import glm

import renderer as gx
from renderer.loading import loading_for

SIZE, WHITE, SELECTED = (800, 600), (1, 1, 1), (1, 0.4, 0.4)
ARROWS = {glfw.KEY_LEFT: (-1, 0), glfw.KEY_RIGHT: (1, 0), glfw.KEY_UP: (0, 1), glfw.KEY_DOWN: (0, -1)}
KINDS = {glfw.KEY_1: "ground", glfw.KEY_2: "liquids", glfw.KEY_3: "doodads", glfw.KEY_4: "buildings"}


class Editor:
    def __init__(self, device: gx.Device, terrain: gx.Terrain, path: Path) -> None:
        self.device, self.path, self.world = device, path, gx.World()
        self.world.add(terrain)
        self.camera = terrain.scene(size=SIZE).camera or gx.Camera()
        self.scene = self.world.scene(self.camera)
        self.selected: gx.TileObject | None = None
        self.held_at: gx.Pick | None = None  # the ground under the pointer, during a drag
        for edit in json.loads(path.read_text()) if path.exists() else []:
            for each in self.world.tile_objects(edit["tile"]):
                if (each.unique_id, each.file) == (edit["unique_id"], edit["file"]):
                    each.transform, each.visible = edit["transform"], edit["visible"]

    def select(self, handle: gx.TileObject | None) -> None:
        for each, tint in (self.selected, WHITE), (handle, SELECTED):
            if each:
                each.tint = tint
        self.selected = handle

    def on_button(self, window: Any, button: int, action: int, modifiers: int) -> None:
        x, y = map(int, glfw.get_cursor_pos(window))
        self.held_at = None
        if action == glfw.PRESS and 0 <= x < SIZE[0] and 0 <= y < SIZE[1]:
            with loading_for(0):
                picked = gx.pick(self.device, self.scene, x, y, size=SIZE)
            self.select(picked.placed if picked and isinstance(picked.placed, gx.TileObject) else None)
            self.held_at = self.world.cast_ray(*self.camera.ray(x, y, SIZE))
            glfw.set_window_title(window, f"{picked.file} {picked.unique_id or ''}" if picked else "The sky")

    def on_move(self, window: Any, x: float, y: float) -> None:
        if self.selected and self.held_at and (ground := self.world.cast_ray(*self.camera.ray(x, y, SIZE))):
            transform = self.selected.transform.copy()
            transform[:3, 3] += np.subtract(ground.position, self.held_at.position)
            self.selected.transform, self.held_at = transform, ground

    def on_key(self, window: Any, key: int, scancode: int, action: int, modifiers: int) -> None:
        if action == glfw.RELEASE:
            return
        if key in ARROWS:
            self.scene.camera = self.camera = self.camera.panned(*np.divide(ARROWS[key], 20))
        elif key in KINDS:
            self.world.hidden ^= {KINDS[key]}
        elif key == glfw.KEY_ESCAPE:
            glfw.set_window_should_close(window, True)
        elif self.selected and key == glfw.KEY_R:
            self.selected.transform = self.selected.transform @ np.array(glm.rotate(0.25, glm.vec3(0, 0, 1)))
        elif self.selected and key == glfw.KEY_DELETE:
            self.world.remove(self.selected)
        elif self.selected and key == glfw.KEY_U:
            self.selected.reset()

    def save(self) -> None:
        self.select(None)
        fields = "tile", "unique_id", "file", "transform", "visible"
        edits = [{name: getattr(each, name) for name in fields} for each in self.world.edited]
        self.path.write_text(json.dumps(edits, default=np.ndarray.tolist))


if __name__ == "__main__":
    terrain = gx.Terrain.open(sys.argv[1], data=sys.argv[2])
    glfw.init()
    hints = glfw.CONTEXT_VERSION_MAJOR, glfw.CONTEXT_VERSION_MINOR, glfw.OPENGL_PROFILE, glfw.RESIZABLE
    for hint, value in zip(hints, (3, 3, glfw.OPENGL_CORE_PROFILE, False), strict=True):
        glfw.window_hint(hint, value)
    glfw.make_context_current(window := glfw.create_window(*SIZE, "Placement editor", None, None))
    with gx.Device.attach() as device:
        editor = Editor(device, terrain, Path(sys.argv[3]))
        glfw.set_mouse_button_callback(window, editor.on_button)
        glfw.set_cursor_pos_callback(window, editor.on_move)
        glfw.set_key_callback(window, editor.on_key)
        while not glfw.window_should_close(window):
            with loading_for(0.02) as allowance:
                gx.draw_scene(device, editor.scene)
            glfw.swap_buffers(window)
            glfw.poll_events() if allowance.work_left else glfw.wait_events()
        editor.save()
