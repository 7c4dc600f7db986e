"""The manual lists every warning's code, and the library's messages name no command-line option."""

import ast
import re
from typing import get_args

from renderer.game.summary import MissingKind
from tests.support.environment import ROOT

CODE = "[a-z]+(?:-[a-z]+)+"
WARNERS = {"warn", "_warn", "GxWarning"}


def trees(*left_out):
    for path in (ROOT / "renderer").rglob("*.py"):
        if not set(path.relative_to(ROOT).parts) & set(left_out):
            yield path.name, ast.parse(path.read_text(encoding="utf-8"))


def texts(tree):
    """Its strings, other than docstrings."""
    docstrings = {each.value for each in ast.walk(tree) if isinstance(each, ast.Expr)}
    constants = (each for each in ast.walk(tree) if isinstance(each, ast.Constant) and each not in docstrings)
    return [each.value for each in constants if isinstance(each.value, str)]


def codes_in(tree):
    """The codes that calls are given, either directly or through a variable of the same module."""
    calls = [each for each in ast.walk(tree) if isinstance(each, ast.Call)]
    given = [each.args[0] for each in calls if ast.unparse(each.func).rpartition(".")[2] in WARNERS]
    names = {each.id for each in given if isinstance(each, ast.Name)}
    for each in ast.walk(tree):
        if isinstance(each, ast.Assign) and names & set(re.findall(r"\w+", ast.unparse(each.targets[0]))):
            given.append(each.value)
    return {text for each in given for text in texts(each) if re.fullmatch(CODE, text)}


def test_the_manual_lists_every_code_and_no_other():
    given = {code for _, tree in trees() for code in codes_in(tree)}
    given |= {f"missing-{kind.replace(' ', '-')}" for kind in get_args(MissingKind)}
    page = (ROOT / "docs" / "warnings.md").read_text(encoding="utf-8")
    listed = re.findall(f"`({CODE})`", " ".join(re.findall(r"^\| (.*?) \|", page, re.M)))
    assert given ^ set(listed) == set(), "each code needs a row in docs/warnings.md"


def test_no_message_of_the_library_names_an_option():
    library = trees("cli", "rules.py")  # the rules are the manual of `gxr check`
    assert [
        (name, text) for name, tree in library for text in texts(tree) if re.search(r"--[a-z]", text)
    ] == []


def test_only_one_module_calls_pythons_warn():
    assert [name for name, tree in trees() if "warnings.warn(" in ast.unparse(tree)] == ["errors.py"]
