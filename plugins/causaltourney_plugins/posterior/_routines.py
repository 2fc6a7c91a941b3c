"""The decorators for the sampler, which is one kernel made of many routines that allocate nothing.

They count no references, which saves time both to compile and to run, and their sums may be
reordered, so that they vectorise. Only the entry is kept on disk.
"""

from typing import cast

import numba
from numba.extending import register_jitable

from causaltourney.kernels.compiling import Function, kernel

_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}


def entry(function: Function) -> Function:
    """Compile ``function`` on first use and keep the result on disk."""
    return kernel(function, **_OPTIONS)


def routine(function: Function) -> Function:
    """Let the entry and other routines call ``function``."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def step(function: Function) -> Function:
    """Paste ``function`` into its caller. Every level of calls compiles all below it anew."""
    return cast(Function, numba.njit(inline="always")(function))
