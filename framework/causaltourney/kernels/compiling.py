"""The decorator for compiled loops. Importing this module imports numba, so do it late."""

import contextlib
import hashlib
import inspect
import sys
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import numba
import numpy as np
from numba.core import event, types
from numba.core.registry import CPUDispatcher, cpu_target
from numba.extending import overload

from causaltourney.kernels import clock

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_WAIT_SECONDS = 60


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile ``function`` on first use, with numba's ``options``.

    The result is kept on disk, if there is a folder that can be written.
    """
    if numba.config.DISABLE_JIT:
        return function
    # numba notices changes only to the function's own file, but names the cache after the function.
    function.__qualname__ += f"_{_digest(function.__module__)}"
    compiled = _Kernel(function, _OPTIONS | options)
    with contextlib.suppress(RuntimeError):  # numba's word for having no such folder
        compiled.enable_caching()
    return cast(Function, compiled)


def by_type(versions: Mapping[type, Callable[..., Any]], **options: Any) -> Callable[..., Any]:
    """One function for kernels to call, which is the version for its first argument's class.

    The classes are named tuples. The choice is made when the caller compiles, with numba's
    ``options``.
    """

    def call(*arguments: Any) -> Any:
        return versions[type(arguments[0])](*arguments)

    def choose(*arguments: Any) -> Callable[..., Any]:
        # The plain function, since each level of calls compiles all below it anew.
        return cast(Callable[..., Any], inspect.unwrap(versions[arguments[0].instance_class]))

    overload(call, jit_options=_OPTIONS | options, strict=False)(choose)
    return call


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """A kernel as other kernels call it: compiled once for an integer, not for each literal."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python calls it. Only this form pays for code that unpacks Python's objects."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._callee = _Callee(function, targetoptions=options | {"no_cpython_wrapper": True})
        super().__init__(function, targetoptions=options)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)

    def compile(self, sig: Any) -> Any:
        """Load or compile. If another process is compiling this kernel, wait for its result."""
        folder, name = self.stats.cache_path, self.__qualname__
        with clock.paused(), contextlib.ExitStack() as held:
            if folder and not any(Path(folder).glob(f"*.{name}-*.nbi")):
                from filelock import FileLock

                with contextlib.suppress(OSError):  # The lock only saves work.
                    held.enter_context(FileLock(Path(folder, f"{name}.lock"), _WAIT_SECONDS))
            return super().compile(sig)


@cache
def _digest(name: str) -> str:
    """Changes with the source and the constants of a module and of the project code that it uses.

    numba compiles constants in, arrays included, wherever they were defined.
    """
    packages, digest = (name.partition(".")[0], "causaltourney"), hashlib.sha256()
    modules = [name]
    for module in map(sys.modules.__getitem__, modules):
        if file := getattr(module, "__file__", None):
            digest.update(Path(file).read_bytes())
        for key, value in vars(module).items():
            if isinstance(value, ModuleType):
                # A package's submodules come and go with what else has been imported.
                home = "" if value.__name__ == f"{module.__name__}.{key}" else value.__name__
            else:
                home = str(getattr(value, "__module__", ""))
            if key.isupper():
                digest.update(_constant(value))
            if home.partition(".")[0] in packages and home in sys.modules and home not in modules:
                modules.append(home)
    return digest.hexdigest()[:8]


def _constant(value: object) -> bytes:
    if isinstance(value, tuple):
        return b",".join(map(_constant, value))
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    return repr(value).encode() if isinstance(value, int | float | str) else b""


def warm_up() -> None:
    """Do now the imports that numba leaves to the first call of any kernel."""
    cpu_target.target_context.refresh()


class _Relay(event.Listener):  # type: ignore[misc]
    def __init__(self, start: Callable[[], None], end: Callable[[], None]) -> None:
        self._start, self._end = start, end

    def on_start(self, _: object) -> None:
        self._start()

    def on_end(self, _: object) -> None:
        self._end()


event.register("numba:compiler_lock", _Relay(clock.pause, clock.resume))
event.register("numba:compile", _Relay(clock.note_compilation, lambda: None))
