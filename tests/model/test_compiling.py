import os
import subprocess
import sys

import pytest

HEADER = "from causaltourney.kernels.compiling import kernel\n"


def test_a_cached_kernel_follows_a_change_to_one_that_it_calls(tmp_path):
    (package := tmp_path / "plugin").mkdir()
    (package / "outer.py").write_text(
        f"{HEADER}from plugin.inner import inner\n@kernel\ndef outer():\n    return inner()"
    )
    command = [sys.executable, "-B", "-c", "from plugin.outer import outer; print(outer())"]
    for value in (1, 2):
        (package / "inner.py").write_text(f"{HEADER}@kernel\ndef inner():\n    return {value}")
        assert int(subprocess.check_output(command, cwd=tmp_path)) == value
    assert list(package.rglob("outer*.nbi"))


@pytest.mark.parametrize(
    ("imported", "used"),
    [("from plugin.priors import ODDS", "ODDS"), ("from plugin import priors", "priors.ODDS")],
)
def test_a_cached_kernel_follows_a_change_to_an_array(tmp_path, imported, used):
    (package := tmp_path / "plugin").mkdir()
    (package / "loop.py").write_text(f"{HEADER}{imported}\n@kernel\ndef f():\n    return {used}[0]")
    command = [sys.executable, "-B", "-c", "from plugin.loop import f; print(f())"]
    for value in (1, 2):
        (package / "priors.py").write_text(f"import numpy\nODDS = numpy.array([{value}])")
        assert int(subprocess.check_output(command, cwd=tmp_path)) == value


def test_kernels_compile_where_nothing_can_be_written(tmp_path):
    """Files stand where the folders would go, which stops root too."""
    for name in ("__pycache__", "home"):
        (tmp_path / name).touch()
    (tmp_path / "loop.py").write_text(f"{HEADER}@kernel\ndef f():\n    return 7")
    env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    env |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path / "home"))
    command = [sys.executable, "-B", "-c", "from loop import f; print(f())"]
    assert int(subprocess.check_output(command, cwd=tmp_path, env=env)) == 7
