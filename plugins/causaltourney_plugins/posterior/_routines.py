"""The decorators for compiled loops. Their sums may be reordered, so that they vectorise."""

from collections.abc import Callable
from typing import Any, cast

from numba.extending import register_jitable

from causaltourney.kernels.compiling import kernel

_OPTIONS = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    """A loop that Python calls. It is compiled on first use and kept on disk."""
    return kernel(function, **_OPTIONS)


def routine[Function: Callable[..., Any]](function: Function) -> Function:
    """A loop that only other loops call, which is quicker to compile."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """A routine that allocates nothing, and so need not count references to its arrays."""
    return cast(Function, register_jitable(**_OPTIONS, _nrt=False)(function))
