"""What a reader must know about the truth that a trial gives."""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from causaltourney.arrays import Ints
from causaltourney.formats.trials.prospects import groups_of
from causaltourney.model.actions import every_setting
from causaltourney.problems.goal import Goal
from causaltourney.worlds.trial import RandomizedTrial

_Z = NormalDist().inv_cdf(0.975)
_IMBALANCE_LEVEL = 0.001


def truth_notes(trial: RandomizedTrial, goal: Goal) -> Iterator[str]:
    """The arms' values, and whether the best stands out from the others at the 5% level."""
    means, errors = trial.means(goal.utility)
    net, labels = goal.net(means, every_setting([trial.arm])), trial.arm.states
    best, *others = order = np.argsort(-net, kind="stable").tolist()
    values = goal.reported(net)
    listed = ", ".join(f"{labels[a]}: {_with_error(values[a], errors[a])}" for a in order)
    yield f"In the whole trial, {goal.quantity} by {trial.arm.name} is {listed}."
    close = [a for a in others if net[best] - net[a] <= _Z * np.hypot(errors[best], errors[a])]
    if close:
        rivals = " or ".join(trial.arm.label(arm) for arm in close)
        yield (
            f"The trial itself cannot tell its best arm, {trial.arm.label(best)}, from {rivals} "
            "at the 5% level. Scores partly reward matching its luck, however many trials are run."
        )


def baseline_notes(trial: RandomizedTrial) -> Iterator[str]:
    """What the confounders are, and any sign that the arms were not random with regard to them."""
    if not trial.baseline:
        yield "The samples are not confounded, since --before names no column."
        return
    names = ", ".join(variable.name for variable in trial.baseline)
    yield f"The confounders, in the order in which they are hidden: {names}."
    level = _IMBALANCE_LEVEL / len(trial.baseline)
    groups = {v.name: groups_of(v, trial.columns[v.name]) for v in trial.baseline}
    if uneven := [name for name in groups if _independence(groups[name], trial.arms) < level]:
        yield (
            f"The arms differ in {', '.join(uneven)} by more than assigning single rows at random "
            "explains. If whole clusters were assigned, the standard errors are too small; if the "
            "arms' chances varied, or a column was settled later, their means are not the truth."
        )


def _independence(groups: Ints, arms: Ints) -> float:
    """The p-value of Pearson's test."""
    from scipy.special import chdtrc

    table = np.zeros((groups.max() + 1, arms.max() + 1))
    np.add.at(table, (groups, arms), 1)
    table = table[table.any(axis=1)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    return float(chdtrc(freedom, ((table - expected) ** 2 / expected).sum())) if freedom else 1.0


def _with_error(value: float, error: float) -> str:
    """A value and its standard error, to the error's second digit."""
    digits = max(1 - int(np.floor(np.log10(error))), 0) if error > 1e-12 else 4
    return f"{value:,.{digits}f} (SE {error:,.{digits}f})"
