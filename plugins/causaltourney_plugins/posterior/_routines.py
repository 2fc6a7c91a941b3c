"""The decorators for the sampler, which is one kernel made of many routines that allocate nothing.

They count no references, which saves time both to compile and to run, and their sums may be
reordered, so that they vectorise. Only the entry is kept on disk.
"""

import inspect
from typing import cast

import numba
from numba.extending import register_jitable

from causaltourney.kernels.compiling import Function, kernel

_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "forceinline": False,
    "no_cfunc_wrapper": True,
}


def entry(function: Function) -> Function:
    """Compile ``function`` on first use and keep the result on disk."""
    return kernel(function, **_OPTIONS)


def routine(function: Function) -> Function:
    """Let the entry and other routines call ``function``."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A routine that is called often. A call would copy the hundred words of a ``Run``."""
    return cast(Function, register_jitable(**_OPTIONS | {"forceinline": True})(function))


def borrowed(function: Function) -> Function:
    """A kernel of the framework, compiled anew as a routine.

    numba would pass these options on to the kernel itself, whose other callers' sums would then
    depend on who compiled it first.
    """
    return routine(cast(Function, inspect.unwrap(function)))


def step(function: Function) -> Function:
    """Paste ``function`` into its caller. Every level of calls compiles all below it anew."""
    return cast(Function, numba.njit(inline="always")(function))
