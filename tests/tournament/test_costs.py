"""What a strategy is charged: its own time, and the numbers that it read."""

import itertools
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from causaltourney import Tag, available, find_strategy, run, strategy
from causaltourney.problems import records
from causaltourney.problems.meter import Meter


def twins(rule):
    roster = [strategy(name=name, batched=True)(rule) for name in "ab"]
    board = run("confounder", roster, trials=1000, jobs=0).leaderboard
    return [1000 * board[name].seconds_per_decision for name in "ab"]


def test_each_strategy_pays_for_its_own_counts(monkeypatch):
    count = records.Counted._count

    def slowly(*arguments):
        time.sleep(0.02)
        return count(*arguments)

    monkeypatch.setattr(records.Counted, "_count", slowly)
    assert min(twins(lambda problem: problem.data.counts("C1"))) >= 0.02


def test_nobody_pays_for_what_is_set_up_once():
    once = [0.5]

    def rule(problem):
        time.sleep(once.pop() if once else 0)
        return problem.data.counts("C1")

    assert max(twins(rule)) < 0.4


def read(rule, source="confounder", **options):
    results = run(source, rule, **{"trials": 40, "jobs": 0, "keep_trials": True} | options)
    return results.trials(0, results.tallies.labels[0]).get("numbers_read")


def test_the_heuristic_reads_less_than_the_bayesian_model():
    roster = ["random", "intervention-finder", "bayesian", "rescorla-wagner"]
    cell = {"causes": 6, "samples": 1000}
    board = run("correlated-causes", roster, settings=cell, trials=5, jobs=0).leaderboard
    assert [board[name].numbers_read for name in roster] == [0, 6 * 4, 2**7 + 6 * 4, 8 * 1000]


def test_reading_does_not_depend_on_how_a_rule_is_coded():
    def plainly(problem):
        return [problem.data.counts(a.variable, "E")[1, 1] for a in problem.actions]

    def wastefully(problem):
        for action in problem.actions * 3:
            problem.data.counts("E", action.variable), problem.data.counts(action.variable)
        return plainly(problem)

    assert {*read(plainly), *read(wastefully), *read("intervention-finder")} == {8}


def test_a_rule_that_stops_early_reads_less_in_those_trials():
    def take_the_best(problem):
        first = problem.data.counts("C1", "E")
        return [1, 0] if first[1, 1] > first[1, 0] else problem.data.counts("C2", "E")[1]

    assert set(read(take_the_best)) == {4, 8}


def test_an_experimental_row_counts_in_full():
    assert set(read("even-split", settings={"budget": 30})) == {30 * 4}


@pytest.mark.parametrize("source", ["correlated-causes", "random-dag"])
def test_built_in_strategies_read_as_much_in_a_batch_as_alone(source):
    names = [one.name for one in available() if one.kind == "strategy" and "slow" not in one.tags]
    cell = {"samples": 200, "causes" if source != "random-dag" else "size": 5}
    for batched in map(find_strategy, names):
        alone = strategy(name=batched.name)(lambda problem, rule=batched: rule(problem))
        both = [read(one, source, settings=cell, trials=8) for one in (batched, alone)]
        assert both[0] is not None or batched.tags - {Tag.ESTIMATES}
        np.testing.assert_equal(*both, err_msg=batched.name)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.permutations(range(5)), st.integers(0, 4), st.integers(0, 2))))
def test_the_meter_counts_the_cells_of_tables_that_no_other_holds(requests):
    sizes, meter = (2, 3, 4, 5, 6), Meter(3)
    for order, length, trial in requests:
        meter.note_table(tuple(order[:length]), trial)
    for trial, found in enumerate(meter.numbers(sizes, 100)):
        tables = {frozenset(order[:length]) for order, length, at in requests if at == trial}
        margins = {a for a, b in itertools.product(tables, tables) if a < b}
        cells = sum(np.prod([sizes[axis] for axis in table]) for table in tables - margins)
        assert found == min(cells, 5 * 100)
