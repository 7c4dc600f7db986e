import json

import pytest

from renderer.cli.main import main


@pytest.fixture
def findings(capsys, tmp_path, monkeypatch):
    """Runs `gxr check` in `tmp_path`, and gives its findings once the status is seen to agree with them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.setattr("renderer.cli.check_jobs.BATCH", 1000)

    def run(*words):
        status = main(["check", *map(str, words), "--json"])
        found = json.loads(capsys.readouterr().out)["findings"]
        assert status == any(each["severity"] == "error" for each in found)
        return found

    return run


@pytest.fixture
def check(findings):
    """Gives the name of each finding, and its file without the first folder."""
    return lambda *words: {
        (each["name"], each["file"].replace("\\", "/").partition("/")[2]) for each in findings(*words)
    }
