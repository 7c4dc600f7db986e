"""The three ways in which glsl/ must be found. The tests themselves run on the editable install."""

import shutil
import subprocess
import zipfile

import pytest
from PIL import Image

import renderer as gx
from tests.support.environment import ROOT, python


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder that holds the unpacked wheel, built by way of the source distribution."""
    folder = tmp_path_factory.mktemp("wheel")
    result = python("-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    assert result.returncode == 0, result.stderr
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_one_package_with_its_shaders_and_types(installed):
    assert [path.name for path in installed.iterdir() if path.suffix != ".dist-info"] == ["renderer"]
    assert (installed / "renderer" / "py.typed").exists()
    shipped, written = (
        {p.relative_to(top) for p in top.rglob("*")} for top in (installed / "renderer/glsl", ROOT / "glsl")
    )
    assert shipped == written


def test_the_wheel_and_the_command_have_the_packages_version(installed):
    assert (installed / f"gxrender-{gx.__version__}.dist-info").is_dir()
    assert python("-m", "renderer", "--version").stdout == f"gxr {gx.__version__}\n"


@pytest.mark.parametrize("inside_the_checkout", [False, True])
def test_the_wheel_renders(shared_device, installed, tmp_path, inside_the_checkout):
    code = "import renderer.cli.main as m, renderer.gl.programs.glsl as g; print(g.FOLDER); exit(m.main())"
    where = ROOT if inside_the_checkout else tmp_path
    # -P leaves the working directory off the path, as the `gxr` script does.
    result = python(
        "-P", "-c", code, "render", "blends", "-o", tmp_path / "out.png", cwd=where, PYTHONPATH=str(installed)
    )
    assert (result.returncode, result.stdout.strip()) == (0, str(installed.resolve() / "renderer" / "glsl"))
    assert Image.open(tmp_path / "out.png").getextrema() == ((0, 255),) * 3


@pytest.mark.skipif(
    not shutil.which("git") or not (ROOT / ".git").exists(), reason="needs git and a checkout"
)
def test_no_game_file_is_tracked():
    tracked = subprocess.run(["git", "ls-files"], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert not [
        name for name in tracked.lower().split("\n") if name.endswith((".blp", ".m2", ".skin", ".wdb"))
    ]
