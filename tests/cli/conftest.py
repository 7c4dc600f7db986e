import os
from pathlib import Path

import pytest


@pytest.fixture
def locked(monkeypatch):
    """A folder named `locked` cannot be listed, even by root."""

    def scandir(path, real=os.scandir):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
