"""Single draws in a plain glfw program, which owns the window, the context and the loop."""

from ctypes import CFUNCTYPE, c_int, cast

import glfw
from pyglm import glm

import renderer as gx


def main() -> None:
    if not glfw.init():
        raise SystemExit("glfw found no display")
    glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
    glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
    glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
    glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
    window = glfw.create_window(640, 480, "gxrender in glfw", None, None)
    glfw.make_context_current(window)
    glfw.swap_interval(1)
    # On macOS the device learns the window's size from the viewport, which a host keeps current.
    set_viewport = cast(glfw.get_proc_address("glViewport"), CFUNCTYPE(None, c_int, c_int, c_int, c_int))
    glfw.set_framebuffer_size_callback(window, lambda _, width, height: set_viewport(0, 0, width, height))
    glfw.set_input_mode(window, glfw.STICKY_KEYS, True)

    square = gx.Mesh.from_arrays([(-1, -1, 0), (1, -1, 0), (-1, 1, 0), (1, 1, 0)], indices=[0, 1, 2, 2, 1, 3])
    lamps = [gx.Material(gx.EGxBlend.Add, color=rgb) for rgb in ((0.8, 0, 0), (0, 0.8, 0), (0, 0, 0.8))]

    with gx.Device.attach() as device:
        while not glfw.window_should_close(window) and not glfw.get_key(window, glfw.KEY_ESCAPE):
            with device.batch():  # the host's GL state is saved and restored once for the whole block
                device.clear((0.2, 0.2, 0.2, 1.0))
                for number, lamp in enumerate(lamps):
                    turn = glm.rotate(glfw.get_time() + glm.radians(120 * number), glm.vec3(0, 0, 1))
                    device.draw(
                        square, lamp, glm.scale(glm.translate(turn, glm.vec3(0.2, 0, 0)), glm.vec3(0.4))
                    )
            glfw.swap_buffers(window)
            glfw.poll_events()
    glfw.terminate()


if __name__ == "__main__":
    main()
