"""The commands of xdotool that the tests use, done with the calls of Windows."""

import ctypes
import time
from collections import deque
from ctypes import wintypes

user = ctypes.WinDLL("user32")
UNDER_WINE = hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")

KEYS = {"shift": 0x10, "ctrl": 0x11, "Tab": 0x09, "Escape": 0x1B, "space": 0x20, "F12": 0x7B}
KEYS |= {"BackSpace": 0x08, "Return": 0x0D, "minus": 0xBD, "slash": 0xBF}
EXTENDED = {"Left": 0x25, "Right": 0x27, "Delete": 0x2E}
EXTENDED_KEY, KEY_UP = 1, 2
BUTTON_DOWN, BUTTON_UP, WHEEL = {1: 0x02, 3: 0x08}, {1: 0x04, 3: 0x10}, 0x800
KEEP_SIZE, KEEP_PLACE, KEEP_ORDER, ANY_SIZE = 0x1, 0x2, 0x4, 0x400
HIDE, SHOW = 0, 5


class GuiThreadInfo(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("flags", wintypes.DWORD),
        *((name, wintypes.HWND) for name in ("active", "focus", "capture", "menu", "moving", "caret")),
        ("caret_box", wintypes.RECT),
    )


def xdotool(*words):
    """Run a chain of commands, and return what they print. Of the options, only --window has an effect."""
    words, printed = deque(word for word in words if word == "--window" or str(word)[:2] != "--"), ""
    while words:
        command = COMMANDS[words.popleft()]
        if command is mousemove and words[0] == "--window":
            words.popleft()
            command = mousemove_in
        count = len(words) if command is key else command.__code__.co_argcount
        printed += command(*(words.popleft() for _ in range(count))) or ""
    return printed.encode()


def search(process_id):
    found = []

    @ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.HWND, wintypes.LPARAM)
    def look_at(window, _):
        user.GetWindowThreadProcessId(window, ctypes.byref(owner := wintypes.DWORD()))
        if owner.value == process_id and user.IsWindowVisible(window):
            found.append(str(window))
        return True

    user.EnumWindows(look_at, 0)
    return "\n".join(found)


def rectangles(window):
    """The window with its frame, the corner of its inside, and the size of its inside."""
    outer, corner, inner = wintypes.RECT(), wintypes.POINT(), wintypes.RECT()
    user.GetWindowRect(window, ctypes.byref(outer))
    user.ClientToScreen(window, ctypes.byref(corner))
    user.GetClientRect(window, ctypes.byref(inner))
    return outer, corner, (inner.right, inner.bottom)


def getwindowgeometry(window):
    _, corner, (width, height) = rectangles(window)
    return f"X={corner.x} Y={corner.y} WIDTH={width} HEIGHT={height}" if user.IsWindow(window) else ""


def getwindowname(window):
    user.GetWindowTextW(window, text := ctypes.create_unicode_buffer(1024), len(text))
    return text.value


def windowmove(window, x, y):
    outer, corner, _ = rectangles(window)
    left, top = x + outer.left - corner.x, y + outer.top - corner.y
    user.SetWindowPos(window, 0, left, top, 0, 0, KEEP_SIZE | KEEP_ORDER)


def windowsize(window, width, height):
    outer, _, inner = rectangles(window)
    size = width + outer.right - outer.left - inner[0], height + outer.bottom - outer.top - inner[1]
    user.SetWindowPos(window, 0, 0, 0, *size, KEEP_PLACE | KEEP_ORDER | ANY_SIZE)


def windowfocus(window):
    user.SetForegroundWindow(window)


def windowunmap(window):
    user.ShowWindow(window, HIDE)


def windowmap(window):
    user.ShowWindow(window, SHOW)


def mousemove(x, y):
    user.SetCursorPos(x, y)


def mousemove_in(window, x, y):
    _, corner, _ = rectangles(window)
    mousemove(corner.x + int(x), corner.y + int(y))


def mousedown(button):
    user.mouse_event(BUTTON_DOWN[button], 0, 0, 0, None)
    # Until the program has captured the pointer, it would not hear of a move that leaves its window.
    state, deadline = GuiThreadInfo(ctypes.sizeof(GuiThreadInfo)), time.monotonic() + 10
    while user.GetGUIThreadInfo(0, ctypes.byref(state)) and not state.capture and time.monotonic() < deadline:
        time.sleep(0.01)


def mouseup(button):
    user.mouse_event(BUTTON_UP[button], 0, 0, 0, None)


def click(button):
    """X11 calls a notch of the wheel button 4 or 5."""
    if button in BUTTON_DOWN:
        mousedown(button)
        mouseup(button)
    else:
        user.mouse_event(WHEEL, 0, 0, {4: 120, 5: -120}[button], None)


def send_key(name, flags):
    code = (KEYS | EXTENDED).get(name) or ord(name.upper())
    user.keybd_event(code, user.MapVirtualKeyW(code, 0), flags | EXTENDED_KEY * (name in EXTENDED), None)


def keydown(name):
    send_key(name, 0)


def keyup(name):
    send_key(name, KEY_UP)


def key(*chords):
    for chord in chords:
        for name in (names := chord.split("+")):
            keydown(name)
        for name in reversed(names):
            keyup(name)


COMMANDS = {
    command.__name__: command
    for command in (
        *(search, getwindowgeometry, getwindowname, windowmove, windowsize, windowfocus, windowunmap),
        *(windowmap, mousemove, mousedown, mouseup, click, keydown, keyup, key),
    )
}
