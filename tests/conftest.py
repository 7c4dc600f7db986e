import sys

import pytest
from hypothesis import HealthCheck, settings

import renderer as gx
from renderer.gl.programs.program import Program
from tests.support import strict_glsl
from tests.support.environment import missing

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

SIZE = (64, 64)


@pytest.fixture(scope="session")
def shared_device():
    try:
        opened = gx.Device.offscreen(SIZE)
    except gx.GxError as error:
        missing(f"OpenGL ({error})", on_windows_too=True)
    with opened:
        yield opened


@pytest.fixture
def device(shared_device):
    """A 64x64 device with default settings. No test may leave a GL error on it."""
    with shared_device.preserved():
        shared_device.clear()
        shared_device.reset_counters()
        yield shared_device
    with shared_device._bound() as resources:
        assert resources.context.mgl.error == "GL_NO_ERROR"


@pytest.fixture(scope="session")
def mesa(shared_device):
    """The fixed-function pipeline, at the size of `device`."""
    try:
        from tests.support.fixed_function import FixedFunction

        judge = FixedFunction(SIZE)
    except Exception as error:
        missing(f"Mesa's fixed-function pipeline ({error})", on_windows_too=True)
    yield judge
    judge.close()


@pytest.fixture(scope="module", autouse=True)
def only_strict_glsl(judged=set()):  # noqa: B006 (it is shared between the modules on purpose)
    """Every program that a module's tests compile must be GLSL 3.30, within OpenGL 3.3's minimum limits."""
    compiled, compile = [], Program.__init__

    def noting(program, context, key):
        compile(program, context, key)
        if key not in judged:
            judged.add(key)
            compiled.append((key, program.names))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Program, "__init__", noting)
        yield
    if sys.platform == "linux":  # the source is the same everywhere, and the tests install glslang only there
        assert not strict_glsl.faults(compiled)


@pytest.fixture
def batches_in_one_process(monkeypatch):
    """For tests that run many small batches, each of which would start new processes."""

    def in_this_process(work, batches, *_):
        return ((item, work(item)) for batch in batches for item in batch)

    monkeypatch.setattr("renderer.cli.workers._in_processes", in_this_process)


def pytest_configure(config):
    config.addinivalue_line("markers", "draws: the test uses OpenGL; `make drivers` runs these")
    config.addinivalue_line(
        "markers", "window: the test opens a window; `make windows` runs these one by one"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "shared_device" in item.fixturenames:
            item.add_marker("draws")
        if "display" in item.fixturenames:
            item.add_marker("window")
