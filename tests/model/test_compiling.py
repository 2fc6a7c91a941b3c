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


def test_a_kernel_that_others_call_is_compiled_once_for_all_literals(tmp_path):
    (tmp_path / "loop.py").write_text(
        f"{HEADER}@kernel\ndef inner(x):\n    return x + 1\n"
        "@kernel\ndef outer(x):\n    return inner(0) + inner(1) + inner(x)"
    )
    script = (
        "from numba.core.event import install_recorder\nfrom loop import outer\n"
        "with install_recorder('numba:compile') as seen:\n    print(outer(5))\n"
        "print(sum(e.is_start for _, e in seen.buffer))"
    )
    printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path)
    assert printed.split() == [b"9", b"2"]


def test_of_two_processes_that_need_a_kernel_only_one_compiles_it(tmp_path):
    """Compiling takes a second here, and neither starts before both are ready."""
    (tmp_path / "loop.py").write_text(f"{HEADER}@kernel\ndef f():\n    return 7")
    script = (
        "import time\nfrom causaltourney.kernels import clock\nfrom loop import f\n"
        "clock.observe(bool, lambda: time.sleep(1))\n"
        "print(flush=True), input(), f(), print(len(f.stats.cache_misses))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0, "cwd": tmp_path}
    both = [subprocess.Popen([sys.executable, "-B", "-c", script], **pipes) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        process.stdin.write(b"\n")
    assert sorted(int(process.communicate()[0]) for process in both) == [0, 1]
