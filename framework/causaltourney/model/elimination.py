"""Variable elimination: the plan for a product of factors, and its evaluation."""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np

from causaltourney.arrays import Floats, Ints, trials_first, trials_last
from causaltourney.errors import TooLarge

MAX_CELLS = 2**26
"""The most numbers that the factors of one world may hold."""
MAX_PRODUCTS = 2**32
"""The most multiplications that one world may need."""
_WORTH_A_SECOND_TRY = 50_000
_CACHE_CELLS = 2**15
_CROWD = 40
"""More neighbours than this put a variable last, without the work of pricing it."""

Scope = tuple[int, ...]
_Graph = dict[int, set[int]]


@dataclass(frozen=True, eq=False)
class Elimination:
    """Pairwise products. Step ``i`` multiplies two factors into factor ``inputs + 1 + i``.

    Factor ``inputs`` is the constant 1. Factor ``f`` has the variables
    ``scopes[starts[f]:starts[f + 1]]`` and the cells ``offsets[f]:offsets[f + 1]``.
    """

    inputs: int
    sizes: Ints
    scopes: Ints
    starts: Ints
    offsets: Ints
    steps: Ints
    shape: tuple[int, ...]
    products: int


@lru_cache(maxsize=512)
def plan_elimination(scopes: tuple[Scope, ...], sizes: tuple[int, ...], keep: Scope) -> Elimination:
    """Elimination the sum over all variables but ``keep``, or refuse if it is past the limits."""
    factors, steps, products = _schedule(scopes, sizes, keep, _table_size)
    if products > _WORTH_A_SECOND_TRY:
        other = _schedule(scopes, sizes, keep, _fill_in)
        if other[2] < products:
            factors, steps, products = other
    offsets = [0, *accumulate(math.prod([sizes[v] for v in scope]) for scope in factors)]
    if offsets[-1] > MAX_CELLS or products > MAX_PRODUCTS:
        raise _too_dense()
    return Elimination(
        len(scopes),
        np.array(sizes, np.int64),
        np.fromiter(chain.from_iterable(factors), np.int64),
        np.array([0, *accumulate(map(len, factors))]),
        np.array(offsets),
        np.array(steps, np.int64),
        tuple(sizes[variable] for variable in keep),
        products,
    )


def evaluate(
    plan: Elimination, factors: Sequence[Floats], derivatives: bool = False, rescale: bool = False
) -> tuple[Floats, list[Floats]]:
    """The result, with axes (worlds, *keep), and its sum's derivative by each factor if asked.

    With ``rescale``, a long product does not underflow, but each world's result is right only up
    to a constant, and the derivatives are of no use.
    """
    from causaltourney.kernels.elimination import sweep

    worlds = max(map(len, factors), default=1)
    bounds = plan.offsets[: plan.inputs + 1].tolist()
    cells = np.empty((bounds[-1], worlds))
    views = []
    for factor, start, stop in zip(factors, bounds, bounds[1:], strict=False):
        view = cells[start:stop].reshape(*factor.shape[1:], worlds)
        view[...] = trials_last(factor)
        views.append(view)
    total = int(plan.offsets[-1])
    width = max(1, min(worlds, max(_CACHE_CELLS // total, 16), 128, MAX_CELLS // 8 // total))
    layout = (plan.sizes, plan.scopes, plan.starts, plan.offsets, plan.steps)
    result = sweep(layout, cells, width, derivatives, rescale)
    gradients = [trials_first(view) for view in views] if derivatives else []
    return trials_first(result.reshape(*plan.shape, worlds)), gradients


def _schedule(
    scopes: tuple[Scope, ...],
    sizes: tuple[int, ...],
    keep: Scope,
    cost: Callable[[_Graph, Sequence[int], int], int],
) -> tuple[list[Scope], list[tuple[int, int]], int]:
    """Eliminate the cheapest variable first; return the factors, the steps and their cost."""
    one = len(scopes)
    factors, steps, products = [*scopes, ()], [], 0
    graph: _Graph = {variable: set() for scope in scopes for variable in scope}
    holders: dict[int, list[int]] = {variable: [] for variable in graph}
    for index, scope in enumerate(scopes):
        for variable in scope:
            graph[variable].update(scope)
            holders[variable].append(index)
    live = set(range(one))

    def multiply(bucket: list[int], result: Scope) -> int:
        nonlocal products
        live.difference_update(bucket)
        bucket.sort(key=lambda index: len(factors[index]))
        running, *rest = [one] * (2 - len(bucket)) + bucket
        for index in rest:
            union = tuple(sorted({*factors[running], *factors[index]}))
            products += math.prod([sizes[variable] for variable in union])
            steps.append((running, index))
            running = len(factors)
            factors.append(union)
        factors[running] = result
        live.add(running)
        return running

    def price(variable: int) -> tuple[int, int, int]:
        degree = len(graph[variable])
        return (
            (degree, 0, variable)
            if degree > _CROWD
            else (0, cost(graph, sizes, variable), variable)
        )

    costs = {variable: price(variable) for variable in graph if variable not in keep}
    queue = sorted(costs.values())
    while costs:
        cheapest = heapq.heappop(queue)
        variable = cheapest[-1]
        if costs.get(variable) is not cheapest:
            continue
        del costs[variable]
        around = graph.pop(variable) - {variable}
        bucket = [index for index in holders[variable] if index in live]
        made = multiply(bucket, tuple(sorted(around)))
        if products > MAX_PRODUCTS:
            return factors, steps, products
        for other in around:
            holders[other].append(made)
            graph[other] |= around
            graph[other].discard(variable)
        for other in around:
            if other in costs:
                costs[other] = price(other)
                heapq.heappush(queue, costs[other])
    multiply(sorted(live), keep)
    return factors, steps, products


def _table_size(graph: _Graph, sizes: Sequence[int], variable: int) -> int:
    return math.prod([sizes[other] for other in graph[variable]])


def _fill_in(graph: _Graph, sizes: Sequence[int], variable: int) -> int:
    around = graph[variable]
    return sum(sizes[a] * sizes[b] for a in around for b in around - graph[a])


def _too_dense() -> TooLarge:
    return TooLarge(
        "the network is too dense for exact inference: it needs more than "
        f"{MAX_CELLS:,} numbers or {MAX_PRODUCTS:,} multiplications"
    )
