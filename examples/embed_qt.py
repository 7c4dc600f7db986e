"""A Scene in a QOpenGLWidget, whose framebuffer is not 0. Needs `pip install PySide6-Essentials`."""

from PySide6.QtGui import QKeySequence, QShortcut, QSurfaceFormat
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication

import renderer as gx
from renderer.samples import sample


class SceneWidget(QOpenGLWidget):
    def __init__(self, scene: gx.Scene) -> None:
        super().__init__()
        self.scene = scene

    def initializeGL(self) -> None:
        """Qt calls this for each new context, and makes a new one when the widget moves to another window."""
        self.device = gx.Device.attach()
        self.context().aboutToBeDestroyed.connect(self.release)

    def paintGL(self) -> None:
        gx.draw_scene(self.device, self.scene)

    def release(self) -> None:
        self.makeCurrent()
        self.device.close()
        self.doneCurrent()


def main() -> None:
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    QSurfaceFormat.setDefaultFormat(wanted)
    application = QApplication([])

    widget = SceneWidget(sample("combiners"))
    widget.setWindowTitle("gxrender in Qt")
    widget.resize(*widget.scene.size)
    QShortcut(QKeySequence("Escape"), widget).activated.connect(widget.close)
    widget.show()
    application.exec()


if __name__ == "__main__":
    main()
