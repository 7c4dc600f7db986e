"""An X server of the tests' own, or Windows' desktop, and programs driven there as a user would."""

import ctypes
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

from tests.support.environment import WINDOWS, missing

if WINDOWS:
    from tests.support import windows_desktop

PATIENCE = 60  # seconds; only a failing test waits that long


def wait_for(condition, what):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return value


class Display:
    def __init__(self, name):
        self.name = name
        # None unsets a variable that would lead a toolkit to the user's own desktop, or scale its windows.
        self.variables = {"DISPLAY": name, "QT_QPA_PLATFORM": "xcb", "SDL_VIDEODRIVER": "x11"}
        self.variables |= dict.fromkeys(
            ("WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "PYOPENGL_PLATFORM", "QT_SCALE_FACTOR")
        )

    def environment(self, **more):
        merged = os.environ | self.variables | more
        return {name: value for name, value in merged.items() if value is not None}

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment(), capture_output=True, timeout=PATIENCE).stdout

    @contextmanager
    def scaled(self, scale):
        """A HiDPI desktop, announced as desktops do: in the root window's resources."""
        self._set_resources(f"Xft.dpi: {96 * scale}".encode())
        try:
            yield
        finally:
            self._set_resources(b"")

    def _set_resources(self, text):
        xlib, resource_manager, string = ctypes.CDLL("libX11.so.6"), ctypes.c_ulong(23), ctypes.c_ulong(31)
        xlib.XOpenDisplay.restype = xlib.XDefaultRootWindow.restype = ctypes.c_void_p
        server = ctypes.c_void_p(xlib.XOpenDisplay(self.name.encode()))
        root = ctypes.c_void_p(xlib.XDefaultRootWindow(server))
        xlib.XChangeProperty(server, root, resource_manager, string, 8, 0, text, len(text))
        xlib.XCloseDisplay(server)

    @contextmanager
    def running(self, *words, cwd, **variables):
        """Python with these arguments, once it shows a window."""
        log = cwd / ".output"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, *map(str, words)],
                cwd=cwd,
                env=self.environment(**variables),
                stdout=output,
                stderr=output,
            )
        try:
            yield Program(self, process, log)
        finally:
            process.kill()
            process.wait()


class WindowsDesktop(Display):
    def __init__(self):
        self.name, self.variables = None, {}

    def xdotool(self, *words):
        return windows_desktop.xdotool(*words)

    def scaled(self, scale):
        pytest.skip("a program cannot change the scale of Windows' desktop")

    def running(self, *words, **options):
        if not windows_desktop.UNDER_WINE:
            pytest.skip("it would take over the user's keyboard and mouse; `make windows` runs it under Wine")
        return super().running(*words, **options)


class Program:
    def __init__(self, display, process, log):
        self.process, self._display, self._log = process, display, log
        search = "search", "--onlyvisible", "--pid", process.pid
        self.window = int(self.until(lambda: display.xdotool(*search), "the window").split()[0])
        self.do("windowmove", self.window, 0, 0, "windowfocus", self.window)
        self.do("mousemove", 20, 20)

    @property
    def output(self):
        return self._log.read_text("utf-8", errors="replace")

    @property
    def title(self):
        return self.do("getwindowname", self.window).decode(errors="replace").removesuffix("\n")

    def do(self, *words):
        return self._display.xdotool(*words)

    def press(self, *keys):
        self.do("key", *keys)

    def resize(self, width, height):
        self.do("windowsize", self.window, width, height)

    def pixels(self):
        """RGB, as the screen has it."""
        lines = self.do("getwindowgeometry", "--shell", self.window).decode().split()
        place = {name: int(value) for name, value in (line.split("=") for line in lines)}
        assert place, f"the window has gone:\n{self.output}"
        box = place["X"], place["Y"], place["X"] + place["WIDTH"], place["Y"] + place["HEIGHT"]
        return np.asarray(ImageGrab.grab(box, xdisplay=self._display.name))

    def until(self, condition, what):
        def alive_and_met():
            assert self.process.poll() is None, f"it ended while waiting for {what}:\n{self.output}"
            return condition()

        return wait_for(alive_and_met, what)

    def until_it_shows(self, expected, tolerance=0):
        def shown():
            actual, wanted = self.pixels(), expected[..., :3].astype(int)
            return actual.shape == wanted.shape and abs(actual - wanted).max() <= tolerance

        self.until(shown, "the expected picture")

    def until_it_says(self, text):
        self.until(lambda: text in self.output, f"{text!r} in its output")

    def status(self):
        return self.process.wait(PATIENCE)


@pytest.fixture(scope="session")
def display():
    if WINDOWS:
        yield WindowsDesktop()
        return
    for program in ("Xvfb", "xdotool"):
        if not shutil.which(program):
            missing(program)
    ours, theirs = os.pipe()
    # Without -noreset the server starts afresh, refusing clients, each time that its last one leaves.
    options = "-screen", "0", "1280x1024x24", "-nolisten", "tcp", "-noreset"
    command = ["Xvfb", "-displayfd", str(theirs), *options]
    with subprocess.Popen(command, pass_fds=[theirs], stderr=subprocess.DEVNULL) as server:
        os.close(theirs)
        try:
            with os.fdopen(ours) as pipe:
                number = pipe.readline().strip()
            if not number:
                missing("an Xvfb that starts")
            yield Display(f":{number}")
        finally:
            server.terminate()
