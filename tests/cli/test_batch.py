import io
import os
import pickle
import sys
import time
import warnings
from pathlib import Path

import pytest

from renderer import Files
from renderer.cli import inputs, workers
from renderer.cli.batch import Outcome, run_batch
from renderer.cli.inputs import Input
from renderer.cli.report import report
from renderer.cli.tasks import Task, plan, sparing_inputs
from renderer.errors import GxError, GxWarning, MissingFileError
from renderer.files.disk import replacing
from renderer.kinds import TEXTURE, Kind
from renderer.wdb.runs import Misfit
from tests.support.environment import link, python


def job(source, target):
    """Does what the file's name says."""
    source = Path(source.name)
    with replacing(target) as file:
        file.write(f"{source.name} {os.getpid()}".encode())
        if source.stem == "bad":
            raise GxError("is bad")
        if source.stem == "bug":
            raise KeyError("oops")
        if source.stem == "odd":
            warnings.warn(GxWarning("odd", "is odd"), stacklevel=1)
        if source.stem == "slow":
            time.sleep(60)
        if source.stem.startswith("crash"):
            os._exit(7)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("input")


def planned(*names, out="out"):
    return plan(inputs.find(names, Files(), [TEXTURE]), Path(out), lambda _: ".png")


def run(tasks):
    return report(run_batch(job, tasks))


def mapping(tasks):
    return {Path(task.source.name).as_posix(): task.target.as_posix() for task in tasks}


def written():
    return sorted(path.name for path in Path("out").iterdir())


def processes_used():
    return {int(path.read_text().split()[1]) for path in Path("out").iterdir()}


def test_folders_keep_their_structure_and_suffixes_match_in_any_case():
    make("in/a.BLP", "in/x y/z/b.v2.Blp", "in/notes.txt", "in/old.blp/c.blp", "else/named.tga")
    assert mapping(planned("in", "else/named.tga", "in/a.BLP")) == {
        "in/a.BLP": "out/a.png",
        "in/x y/z/b.v2.Blp": "out/x y/z/b.v2.png",
        "in/old.blp/c.blp": "out/old.blp/c.png",
        "else/named.tga": "out/named.png",
    }


def test_links_are_followed_to_each_folder_once():
    make("in/real/a.blp", "far/b.blp")
    for name, target in {"in/alias": "real", "in/real/loop": "..", "in/far": "../far"}.items():
        link(name, target)
    assert sorted(mapping(planned("in")).values()) == ["out/far/b.png", "out/real/a.png"]


def test_a_drive_that_numbers_every_file_0(monkeypatch):
    def stat(*arguments, real=os.stat, **options):
        mode, _, *rest = real(*arguments, **options)
        return os.stat_result((mode, 0, *rest))

    make("in/a.blp", "in/x/b.blp", "in/x/y/c.blp", "out/a.png")
    link("in/x/loop", "..")
    monkeypatch.setattr(os, "stat", stat)
    tasks = planned("in")
    assert sorted(mapping(tasks).values()) == ["out/a.png", "out/x/b.png", "out/x/y/c.png"]
    assert not any(task.source.refusal for task in tasks)


def test_a_part_of_another_file_is_left_out():
    make("in/Inn.wmo", "in/inn_000.WMO", "in/Tower_001.wmo", "in/Tower_001_000.wmo")
    kind = Kind("a building", b"", (".wmo",), "")
    assert [each.relative for each in inputs.find(["in"], Files(), [kind])] == ["Inn.wmo", "Tower_001.wmo"]


def test_outputs_that_would_clash_are_numbered():
    make("one/a.blp", "two/A.blp", "three/a.blp", "three/a-2.blp")
    tasks = planned("one", "two", "three")
    targets = mapping(tasks)
    assert sum(task.renamed for task in tasks) == 2
    assert targets == {
        "one/a.blp": "out/a.png",
        "two/A.blp": "out/A-3.png",
        "three/a-2.blp": "out/a-2.png",
        "three/a.blp": "out/a-4.png",
    }


def test_an_input_is_never_overwritten(capsys):
    make("a.png")
    os.link("a.png", "link.png")
    assert run(sparing_inputs([Task(Input("a.png", "a.png"), Path("link.png"))])) == 1
    assert run(planned("a.png", out=".")) == 1
    assert Path("a.png").read_text() == "input"
    assert capsys.readouterr().err.count("is an input") == 2


def test_a_file_for_a_folder_is_an_error():
    make("in/a.blp", "out")
    with pytest.raises(GxError, match="out: this is a file"):
        planned("in")


def test_a_folder_that_cannot_be_listed_is_a_failure(locked, capsys):
    make("in/a.blp", "in/locked/b.blp")
    assert run(planned("in")) == 1
    assert "locked: Permission denied" in capsys.readouterr().err
    assert written() == ["a.png"]


@pytest.mark.filterwarnings("default::renderer.errors.GxWarning")
def test_failures_are_listed_and_the_rest_is_done(capsys):
    make("in/bad.blp", "in/bug.blp", "in/odd.blp", "in/z.blp")
    assert run(planned("in")) == 1
    assert written() == ["odd.png", "z.png"]
    assert capsys.readouterr().err.replace(os.sep, "/").splitlines() == [
        "gxr: warning: in/odd.blp: is odd",
        "gxr: error: in/bad.blp: out/bad.png: is bad",
        "gxr: error: in/bug.blp: KeyError: 'oops'",
        "gxr: error: 2 of 4 files failed",
    ]


def test_a_crash_costs_one_file_even_the_first_and_leaves_no_partial_file(capsys):
    make("in/crash1.blp", "in/crash2.blp", "in/y.blp", "in/z.blp")
    assert run(planned("in")) == 1
    assert written() == ["y.png", "z.png"]
    errors = capsys.readouterr().err
    assert "crash1.blp: the process working on it died (status 7)" in errors
    assert "2 of 4 files failed" in errors


def test_each_core_gets_a_worker(monkeypatch):
    monkeypatch.setattr(workers, "worker_count", lambda: 3)
    make(*(f"in/{n}.blp" for n in range(40)))
    assert run(planned("in")) == 0
    assert len(written()) == 40
    assert len(processes_used() - {os.getpid()}) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize(("before", "way"), [("pass", "fork"), ("gx.render(gx.Scene())", "spawn")])
def test_workers_are_forked_unless_their_parent_has_drawn(shared_device, before, way):
    script = f"""
import sys, renderer as gx
from renderer.cli.main import main
{before}
status = main(["render", "blends", "combiners", "-o", "out"])
print(status, "spawn" if "multiprocessing.popen_spawn_posix" in sys.modules else "fork")
"""
    assert python("-c", script).stdout.split() == ["0", way]


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(os, "cpu_count", lambda: 128)
        count = workers.worker_count()
    assert count == 61


def count_neighbours(source, target):
    target.write_text(str(len(Files("in").names_in(""))))


def test_outputs_among_the_inputs_do_not_have_their_folder_listed_again(monkeypatch):
    monkeypatch.setattr(workers, "worker_count", lambda: 1)
    make(*(f"in/{n}.blp" for n in range(5)))
    run_batch(count_neighbours, planned("in", out="in"))
    assert [path.read_text() for path in Path("in").glob("*.png")] == ["5"] * 5


def outcome(name, error=None, *warnings):
    return Outcome(Task(Input(name, name), Path()), error, warnings)


def lacking(texture):
    return GxWarning("missing-texture", f"{texture} is not found", subject=texture)


def test_warnings_are_totalled_by_code_and_errors_by_class(capsys):
    outcomes = [outcome(f"{n}.m2", None, lacking("Glow.blp" if n > 6 else f"{n}.blp")) for n in range(1200)]
    outcomes += [outcome(f"x{n}.m2", GxError("it is damaged", f"x{n}.m2")) for n in range(12)]
    outcomes += [outcome("odd.m2", None, GxWarning("odd", "Glow.blp is not found")), outcome("fine.m2")]
    outcomes += [outcome("y.m2", MissingFileError("it is gone", "y00.skin"))]
    assert report(outcomes) == 1
    assert capsys.readouterr().err.splitlines() == [
        "gxr: warning: 1,200 files, such as 7.m2: Glow.blp is not found; --data names a place to look in",
        "gxr: warning: odd.m2: Glow.blp is not found",
        *(f"gxr: error: x{n}.m2: it is damaged" for n in range(10)),
        "gxr: error: y.m2: y00.skin: it is gone",
        "gxr: note: 1,201 of 1,215 files have warnings; --verbose prints 1,201 more messages",
        "gxr: error: 13 of 1,215 files failed",
    ]
    report(outcomes, verbose=True)
    assert capsys.readouterr().err.count("\n") == 1200 + 1 + 13 + 1


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (GxError("bad", "C:\\Game\\patch.mpq/creature/BAT.m2"), "bad"),
        (GxError("bad", "OtherCreature/Bat.m2"), "OtherCreature/Bat.m2: bad"),
        (MissingFileError("gone"), "gone; --data names a place to look in"),
        (GxWarning("missing-tile", "gone"), "gone; --data names a place to look in"),
        (GxWarning("guessed-texture", "guessed"), "guessed; --texture TYPE=FILE gives another"),
        (GxWarning("unsupplied-texture", "grey"), "grey; give one with --texture TYPE=FILE"),
    ],
)
def test_a_message_names_its_source_once_and_the_option_that_helps(capsys, problem, message):
    report([outcome("Creature/Bat.m2", problem)])
    assert capsys.readouterr().err == f"gxr: error: Creature/Bat.m2: {message}\n"


def test_an_error_of_any_subclass_can_come_back_from_a_worker():
    error = pickle.loads(pickle.dumps(Misfit("too short", 7)))
    assert (type(error), str(error), error.text, error.at) == (Misfit, "too short", "too short", 7)


@pytest.mark.parametrize("terminal", [True, False])
def test_the_bar_is_for_terminals(monkeypatch, terminal):
    class Stream(io.StringIO):
        def isatty(self):
            return terminal

    make("in/a.blp", "in/b.blp")
    monkeypatch.setattr(sys, "stderr", Stream())
    run_batch(job, planned("in"))
    assert ("0/2" in sys.stderr.getvalue()) == terminal


def halve_unless_seven(number):
    if number == 7:
        os._exit(3)
    return number // 2


def test_quick_work_is_sent_in_batches_and_a_death_loses_one_item():
    results = workers.map_in_workers(halve_unless_seven, range(40), batch_size=8, died=lambda _, why: why)
    reason = "the process working on it died (status 3)"
    assert sorted(results) == [(number, reason if number == 7 else number // 2) for number in range(40)]


def test_a_death_is_an_error_unless_the_caller_has_a_result_for_it():
    with pytest.raises(GxError, match="7: the process working on it died"):
        dict(workers.map_in_workers(halve_unless_seven, range(40), batch_size=8))
