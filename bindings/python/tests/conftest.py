import subprocess
import sys
import textwrap
from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="torch is not installed: tensors are NOT tested")


@pytest.fixture
def run_python():
    """Runs code in a new interpreter, so that a crash fails one test, and returns its output."""

    def run(code, env=None):
        program = "import numpy as np, libsampling as ls\n" + textwrap.dedent(code)
        command = [sys.executable, "-X", "dev", "-c", program]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, env=env)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture(scope="session")
def example():
    """Imports a module of examples/."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[3] / "examples")
        yield import_module
