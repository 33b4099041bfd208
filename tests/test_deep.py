"""The option --deep, in a small project with this one's settings."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
TESTS = """
import pytest

@pytest.mark.deep
def test_long():
    pass

@pytest.mark.parametrize("size", [1, pytest.param(2, marks=pytest.mark.deep)])
def test_sized(size, deep):
    assert deep is {deep}
"""


@pytest.mark.parametrize(
    ("arguments", "summary"),
    [
        ([], "1 passed, 2 deselected"),
        (["--deep"], "3 passed"),
        (["--deep", "-m", "deep", "tests/test_some.py"], "2 passed, 1 deselected"),
    ],
)
def test_deep_tests_run_only_on_request(tmp_path, arguments, summary):
    (tmp_path / "tests").mkdir()
    for name in "pyproject.toml", "tests/conftest.py":
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "tests/test_some.py").write_text(TESTS.format(deep="--deep" in arguments))
    command = [sys.executable, "-m", "pytest", "--quiet", "--color=no", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert re.search(f"^{summary} in ", done.stdout, re.M), done.stdout + done.stderr
