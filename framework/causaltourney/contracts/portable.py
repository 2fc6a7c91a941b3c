"""Loading plugin files, and sending decorated functions to other processes."""

import hashlib
import importlib
import io
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from causaltourney.errors import InputError

_PREFIX = "_causaltourney_file_"


def import_file(path: str | Path, source: bytes | None = None) -> ModuleType:
    """Run a Python file as a module, once for each content. It can import its neighbours.

    A ``source`` is run in place of what the file holds now.
    """
    file = Path(path).resolve()
    source = file.read_bytes() if source is None else source
    name = _PREFIX + hashlib.blake2b(bytes(file) + source, digest_size=8).hexdigest()
    if name not in sys.modules:
        if str(file.parent) not in sys.path:
            sys.path.append(str(file.parent))
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__file__=str(file), __source__=source)
        try:
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


class Portable:
    """A decorated ``function`` that other processes import, where they can, instead of copying."""

    function: Callable[..., Any]

    def __getstate__(self) -> dict[str, Any]:
        module = sys.modules.get(getattr(self.function, "__module__", ""))
        name = getattr(self.function, "__name__", "")
        source = getattr(module, "__source__", None)
        if module is None or (source is None and not _importable(module.__name__)):
            return vars(self)
        if getattr(getattr(module, name, None), "function", None) is not self.function:
            return vars(self)
        place = module.__name__ if source is None else str(module.__file__)
        return vars(self) | {"function": _Import(place, source, name)}


def pickled(value: object) -> bytes:
    """Something that holds strategies or scenarios, ready to send to a worker."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, item: object) -> Any:
            if isinstance(item, FunctionType | type):
                module = sys.modules.get(item.__module__)
                if module is not None and not _importable(module.__name__):
                    cloudpickle.register_pickle_by_value(module)
            return super().reducer_override(item)

    try:
        Pickler(content := io.BytesIO()).dump(value)
    except Exception as error:
        cause = f"a strategy or scenario cannot be sent to a worker ({error})"
        raise InputError(f"{cause}; define it in a file, or pass jobs=0") from None
    return content.getvalue()


@cache
def _importable(module: str) -> bool:
    """Whether a new process would find a module, as it would not a notebook or some test files."""
    package = module.partition(".")[0]
    if package == "__main__":
        return False
    found = next(filter(None, (finder.find_spec(package, None) for finder in sys.meta_path)), None)
    # Some distributions install a package named tests, which is not the one that is loaded.
    loaded = getattr(sys.modules.get(package), "__spec__", None) or found
    return found is not None and loaded is not None and found.origin == loaded.origin


class _Import:
    def __init__(self, place: str, source: bytes | None, name: str) -> None:
        self._place = place, source, name

    def __reduce__(self) -> tuple[Any, ...]:
        return _imported, self._place


def _imported(place: str, source: bytes | None, name: str) -> Any:
    module = importlib.import_module(place) if source is None else import_file(place, source)
    return getattr(module, name).function
