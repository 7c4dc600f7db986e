"""A Scene in a pygame window. Needs `pip install pygame-ce`."""

import pygame

import renderer as gx
from renderer.samples import sample


def main() -> None:
    scene = sample("blends")
    pygame.display.init()
    pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MAJOR_VERSION, 3)
    pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MINOR_VERSION, 3)
    pygame.display.gl_set_attribute(pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE)
    pygame.display.gl_set_attribute(pygame.GL_DEPTH_SIZE, 24)
    pygame.display.set_caption("gxrender in pygame")
    pygame.display.set_mode(scene.size, pygame.OPENGL | pygame.DOUBLEBUF | pygame.RESIZABLE)
    clock = pygame.time.Clock()

    with gx.Device.attach() as device:
        while not any(map(quits, pygame.event.get())):
            gx.draw_scene(device, scene)
            pygame.display.flip()
            clock.tick(30)
    pygame.quit()


def quits(event: pygame.event.Event) -> bool:
    return event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE)


if __name__ == "__main__":
    main()
