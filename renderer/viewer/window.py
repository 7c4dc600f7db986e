"""A glfw window with an OpenGL 3.3 core context."""

import math
from collections.abc import Sequence
from typing import Any, Self

import glfw

import renderer as gx
from renderer.errors import GxError
from renderer.formats.pixels import check_size
from renderer.gl.context.session import WindowSession
from renderer.viewer.events import (
    Click,
    Close,
    Damage,
    Drag,
    Drop,
    Event,
    Key,
    Paste,
    Release,
    Repeat,
    Text,
    Wheel,
)

HINTS = {
    glfw.CONTEXT_VERSION_MAJOR: 3,
    glfw.CONTEXT_VERSION_MINOR: 3,
    glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
    glfw.OPENGL_FORWARD_COMPAT: True,  # macOS has no other kind
    glfw.SCALE_TO_MONITOR: True,
    glfw.VISIBLE: False,  # until it has been fitted to the screen
    glfw.ALPHA_BITS: 0,  # a compositor would take alpha for coverage
    # The scene is drawn into a texture, which has its own depth.
    glfw.DEPTH_BITS: 0,
    glfw.STENCIL_BITS: 0,
}
KEY_NAMES = {
    glfw.KEY_TAB: "Tab",
    glfw.KEY_SPACE: "Space",
    glfw.KEY_LEFT: "Left",
    glfw.KEY_RIGHT: "Right",
    glfw.KEY_UP: "Up",
    glfw.KEY_DOWN: "Down",
    glfw.KEY_ENTER: "Enter",
    glfw.KEY_KP_ENTER: "Enter",
    glfw.KEY_BACKSPACE: "Backspace",
    glfw.KEY_F12: "F12",
    glfw.KEY_ESCAPE: "Escape",
    glfw.KEY_LEFT_SHIFT: "Shift",
    glfw.KEY_RIGHT_SHIFT: "Shift",
}
REPEATING = ("Left", "Right", "K", "Up", "Down", "Backspace")
CLICK_SLACK = 3  # a pointer that moves no further than this while its button is down has not been dragged


class Window:
    def __init__(self, size: tuple[int, int]) -> None:
        check_size(*size)
        self._events: list[Event] = []
        self._pointer = (0.0, 0.0)
        self._pans: bool | None = None  # None: no button is held
        self._pressed_at: tuple[float, float] | None = None  # until the press has become a drag
        self._title = ""
        reasons: list[str] = []
        self._their_handler: Any = glfw.set_error_callback(lambda _, text: reasons.append(_text(text)))
        window = None
        if glfw.init():
            for hint, value in HINTS.items():
                glfw.window_hint(hint, value)
            window = glfw.create_window(*size, "gxr", None, None)
        if not window:
            self.close()
            raise GxError(
                f"cannot open a window ({'; '.join(reasons[-1:])}); "
                "`gxr render SOURCE -o OUT.png` draws without one"
            )
        self._window = window
        glfw.set_error_callback(lambda *_: None)  # later errors are only about features that a desktop lacks
        glfw.make_context_current(window)
        glfw.swap_interval(1)
        glfw.set_key_callback(window, self._on_key)
        glfw.set_char_callback(window, lambda _, code: self._events.append(Text(chr(code))))
        glfw.set_mouse_button_callback(window, self._on_button)
        glfw.set_cursor_pos_callback(window, self._on_pointer)
        glfw.set_scroll_callback(window, lambda _, x, y: self._events.append(Wheel(y)))
        glfw.set_drop_callback(window, self._on_drop)
        glfw.set_window_refresh_callback(window, lambda _: self._events.append(Damage()))
        glfw.set_window_close_callback(window, lambda _: self._events.append(Close()))
        self._fit_to_screen()
        glfw.show_window(window)
        self._measure()

    def open_device(self) -> gx.Device:
        """A device that draws into the window. Close it before the window."""
        return gx.Device(WindowSession(lambda: self.size), gx.Client.LEGION)

    def events(self, wait: float) -> list[Event]:
        """What has happened, waiting up to so many seconds for something to."""
        self._receive(0 if self._events else wait)
        self._measure()
        events, self._events = self._events, []
        return events

    def has_events(self) -> bool:
        """Whether `events` has anything to give."""
        self._receive(0)
        return bool(self._events)

    def name(self, title: str) -> None:
        if title != self._title:
            self._title = title
            glfw.set_window_title(self._window, title.encode(errors="backslashreplace").decode())

    def swap(self) -> None:
        glfw.swap_buffers(self._window)

    def close(self) -> None:
        glfw.terminate()
        glfw.set_error_callback(self._their_handler)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _receive(self, wait: float) -> None:
        try:
            glfw.wait_events_timeout(wait) if wait else glfw.poll_events()
        except UnicodeDecodeError:  # glfw's Python wrapper decodes dropped names strictly
            self._events.append(Drop(None))

    def _fit_to_screen(self) -> None:
        size, monitor = glfw.get_window_size(self._window), glfw.get_primary_monitor()
        room: Sequence[float] = glfw.get_monitor_workarea(monitor)[2:] if monitor else size
        if monitor and glfw.get_platform() == glfw.PLATFORM_WAYLAND:
            # There glfw gives the screen in pixels, but a window in units of the screen's scale.
            room = [side / glfw.get_monitor_content_scale(monitor)[0] for side in room]
        shrink = min(limit / side for limit, side in zip(room, size, strict=True))
        if 0 < shrink < 1:
            glfw.set_window_size(self._window, *(max(1, round(side * shrink)) for side in size))

    def _measure(self) -> None:
        """Once a turn, since on X11 each of these is a trip to the server."""
        self.size: tuple[int, int] = glfw.get_framebuffer_size(self._window)  # pixels, not screen units
        self.scale: float = glfw.get_window_content_scale(self._window)[1]
        self.visible = all(self.size) and not glfw.get_window_attrib(self._window, glfw.ICONIFIED)

    def _on_key(self, _: object, key: int, scancode: int, action: int, mods: int) -> None:
        name = KEY_NAMES.get(key) or _letter(key, scancode)
        pressed = action == glfw.PRESS or (action == glfw.REPEAT and name in REPEATING)
        if pressed and name == "V" and mods & (glfw.MOD_CONTROL | glfw.MOD_SUPER):
            self._events.append(Paste(_text(glfw.get_clipboard_string(self._window) or "")))
        elif pressed and not mods & (glfw.MOD_ALT | glfw.MOD_SUPER):
            self._events.append(Key(name, bool(mods & glfw.MOD_SHIFT), bool(mods & glfw.MOD_CONTROL)))
        elif action == glfw.REPEAT:
            self._events.append(Repeat(name))
        elif action == glfw.RELEASE:  # glfw reports this also when the window loses the focus
            self._events.append(Release(name))

    def _on_drop(self, *arguments: Any) -> None:
        _, paths = arguments  # glfw's stubs give this callback a third, which it never passes
        self._events.extend(map(Drop, paths[:1]))

    def _on_button(self, _: object, button: int, action: int, mods: int) -> None:
        left, shift = button == glfw.MOUSE_BUTTON_LEFT, bool(mods & glfw.MOD_SHIFT)
        if action == glfw.PRESS:
            self._pans, self._pressed_at = shift or not left, self._pointer
            return
        if left and self._pressed_at:
            pixels = self.size[1] / (glfw.get_window_size(self._window)[1] or 1)  # in a unit of the pointer's
            self._events.append(
                Click(int(self._pressed_at[0] * pixels), int(self._pressed_at[1] * pixels), shift)
            )
        self._pans = self._pressed_at = None

    def _on_pointer(self, _: object, x: float, y: float) -> None:
        (old_x, old_y), self._pointer = self._pressed_at or self._pointer, (x, y)
        if self._pressed_at and math.dist(self._pressed_at, (x, y)) > CLICK_SLACK:
            self._pressed_at = None
        if self._pans is not None and not self._pressed_at:
            height = glfw.get_window_size(self._window)[1] or 1  # in the pointer's units
            self._events.append(Drag((x - old_x) / height, (y - old_y) / height, self._pans))


def _letter(key: int, scancode: int) -> str:
    """The letter on the key; on a layout with no Latin letters, the one that a US keyboard has there."""
    printed = glfw.get_key_name(key, scancode) or ""
    if printed and printed.isascii():
        return printed.upper()
    return chr(key) if glfw.KEY_A <= key <= glfw.KEY_Z else ""


def _text(description: bytes | str) -> str:
    return description.decode(errors="replace") if isinstance(description, bytes) else description
