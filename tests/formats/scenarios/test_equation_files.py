"""Scenario files that state equations."""

import math

import numpy as np
import pytest

from causaltourney import InputError, LinearWorld, query_mean, read_scenario, run
from causaltourney.tournament.blocks import Block
from causaltourney.tournament.lookup import find_cell

HEAD = 'format = 1\nmaximize = "Y"\nactions = ["X=1..3:2"]\n'


@pytest.fixture
def write(tmp_path):
    def written(variables, head=HEAD):
        (file := tmp_path / "world.toml").write_text(f"{head}\n[variables]\n{variables}")
        return file

    return written


def dealt(file, **settings):
    cell = find_cell(file, settings)
    block = Block(cell, 0, 20)
    return block, next(block.batches(cell, range(20))).data


@pytest.mark.parametrize(
    ("formula", "function", "linear"),
    [
        ("3 - (X - 2 * X) / 4", lambda x: 3 + x / 4, True),
        ("-(X + 1) * exp(k) + X * k", lambda x: -(x + 1) * math.exp(2) + 2 * x, True),
        ("X * X", lambda x: x * x, False),
        ("k / X + X ** k", lambda x: 2 / x + x**2, False),
        ("log(X) + sqrt(X) * sin(X)", lambda x: math.log(x) + x**0.5 * math.sin(x), False),
        ("cos(X) + tanh(X) + abs(-X)", lambda x: math.cos(x) + math.tanh(x) + x, False),
        ("logistic(X) + step(X - 1)", lambda x: 1 / (1 + math.exp(-x)) + (x > 1), False),
        ("min(X, k) + 10 * max(X, k)", lambda x: min(x, 2) + 10 * max(x, 2), False),
    ],
)
def test_formulas_mean_what_they_say_and_linear_ones_are_found(write, formula, function, linear):
    file = write(f'Y.equation = "{formula}"\nX.equation = 20\n[parameters]\nk = 2')
    block, _ = dealt(file)
    assert block.truth[0] == pytest.approx([function(1), function(3)])
    assert isinstance(block.world, LinearWorld) == linear


def test_drawn_weights_differ_by_world_and_agree_with_the_rows(write):
    file = write('X.equation = 0\nY = { equation = "w * X", sd = 0 }\n[draws]\nw = "normal(0, 1)"')
    block, data = dealt(file, samples=50)
    assert data.column("Y") == pytest.approx(block.truth[:, :1] * data.column("X"), abs=1e-6)
    assert block.truth[:, 0].std() > 0.5


def test_discrete_and_numeric_variables_mix(write):
    file = write("""
        X = { equation = 2, sd = 0 }
        Level = { states = [0, 5, 10], chance = ["X / 10", "0.5", "0.5 - X / 10"] }
        Ill = { states = ["no", "yes"], parents = ["Level"], p = [0.1, 0.2, 0.9] }
        Worse = { parents = ["Ill"], mechanism = "noisy-or", strengths = 0.5, hidden = true }
        Y.equation = "Level + 100 * Worse"
    """)
    assert query_mean(file, "Y") == pytest.approx(5.5 + 50 * 0.39, abs=0.05)
    assert query_mean(file, "Y", do="Ill=yes") == pytest.approx(55.5, abs=0.05)
    assert dealt(file)[1].names == ("X", "Level", "Ill", "Y")


def test_a_lever_of_one_linear_world_has_usual_doses(write):
    file = write('X = { equation = 5, sd = 2 }\nY.equation = "X"', 'format = 1\nmaximize = "Y"')
    assert [action.label for action in dealt(file)[0].actions] == ["X=1", "X=9"]


def test_recording_and_change_apply(write):
    file = write("""
        X.equation = 0
        Y = { equation = "2 * X", sd = 0 }
        [recording]
        selection = "X>0"
        missing_if = { Y = "X>1" }
        [change.before]
        Y = { equation = "-X ** 2", sd = 0 }
    """)
    block, data = dealt(file, samples=100)
    x = data.column("X")
    expected = np.where(x > 1, np.nan, np.where(np.arange(100) < 50, -(x**2), 2 * x))
    assert x.min() > 0
    assert data.column("Y") == pytest.approx(expected, nan_ok=True)
    assert block.truth[0].tolist() == [2, 6]


def test_every_key_of_an_equation_is_in_the_digest(write):
    ends = ['"X"', '"2 * X"', '"X"\nY.sd = 2', '"X"\nY.shock = "heavy"']
    ends += [f'"X"\n[change.before]\nY.equation = {before}' for before in (1, 2)]
    digests = {read_scenario(write(f"X.equation = 0\nY.equation = {end}")).digest for end in ends}
    assert len(digests) == len(ends)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('Y.equation = "Z"', "Y.equation: unknown variable, parameter or draw 'Z'"),
        ('Y.equation = "expo(X)"', "Y.equation: unknown function 'expo'; did you mean exp"),
        ('Y.equation = "max(X)"', "Y.equation: max takes 2 numbers, not 1"),
        ('Y.equation = "X + normal(0, 1)"', "Y.equation: normal.* is drawn once for a world"),
        ('Y.equation = "X.real"', "Y.equation: expected a number"),
        ("Y.equation = \"__import__('os')\"", "Y.equation: unknown function"),
        ('Y.equation = "Y"', "variables: the graph has a cycle"),
        ("Y = { equation = 0, sd = -1 }", "Y.sd: must be 0 or more"),
        ('Y = { equation = 0, shock = "wild" }', "Y.shock: expected 'normal'"),
        ('Y = { equation = 0, parents = ["X"] }', "Y.parents: leave it out"),
        ("Y = { equation = 0, states = [1, 2] }", "Y.states: it cannot go with equation"),
        ("Y = { chance = 0.5, sd = 1 }", "Y.sd: it cannot go with chance"),
        ("Y = { p = 0.5, sd = 1 }", "Y.sd: it goes with an equation"),
        ("Y = { chance = 0.5, states = [1, 2, 3] }", "Y.chance: expected a list of 3"),
        ('Y = { chance = 0.5, states = ["yes", "no"] }', "Y.chance: the first state counts as"),
        ('Y = { parents = ["X"], p = 0.5 }', "Y.parents: X is numeric"),
        ('Y.equation = "X"\n[parameters]\nX = 1', "Y.equation: X is both"),
        ("Y.equation = 0\n[change.before]\nY.p = 0.5", "change.before.Y: it must have an equation"),
        ('Y.equation = "log(X)"', r"Y.equation: Y is undefined at X=-.*, in the world of trial 0"),
        ('Y.equation = "X / 0"', r"Y.equation: Y overflows at X=1, in the world of trial 0"),
        ('Y.equation = "1e200 * X"', r"Y.equation: Y overflows at X=1, in the world of trial 0"),
    ],
)
def test_a_fault_names_the_file_the_key_and_the_cause(write, entry, message):
    with pytest.raises(InputError, match=rf"world\.toml: .*{message}"):
        run(write(f"X.equation = 0\n{entry}"), "correlation", trials=2, jobs=0)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("steps = 2", "steps: a file with equations"),
        ('actions = ["X"]', r"actions\[1\]: X is numeric; give a dose or a range"),
        ('actions = [{ set = "X=1", additive = true }]', r"actions\[1\].additive"),
    ],
)
def test_keys_that_equations_lack_are_refused(write, line, message):
    with pytest.raises(InputError, match=message):
        read_scenario(
            write('X.equation = 0\nY.equation = "sin(X)"', f'format = 1\nmaximize = "Y"\n{line}')
        )
