"""scikit-learn's regressors as strategies."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from causaltourney.arrays import Floats
from causaltourney.contracts.strategy import Decision, Strategy, Tag, strategy
from causaltourney.errors import InputError
from causaltourney.learning.doubly_robust.problems import (
    earlier_variables,
    lever_of,
    observed_columns,
    scale_of,
)
from causaltourney.model.variables import Variable
from causaltourney.problems.problem import Problem


def regressor_strategy(regressor: Any, name: str | None = None, **options: Any) -> Strategy:
    """Make a strategy of a scikit-learn regressor or pipeline.

    For each lever, a fresh copy learns the utility from the lever and from the possible causes of
    the goal that are known not to follow it. An action's score is the mean prediction with every
    row given its state or dose, less its cost. Each ``random_state`` that is None gets the trial's
    seed. The ``name`` is by default the class's. Other ``options`` are those of ``strategy``.
    """
    kind = type(regressor).__name__
    methods = ("fit", "predict", "get_params")
    if isinstance(regressor, type) or not all(hasattr(regressor, m) for m in methods):
        raise InputError(f"expected a regressor such as Ridge(), not {regressor!r:.60}")
    from sklearn.base import is_classifier

    if is_classifier(regressor):
        raise InputError(f"{kind} is a classifier; a utility needs a regressor")

    def rule(problem: Problem) -> Decision:
        values = problem.goal.net(_predicted(regressor, problem), problem.actions)
        return Decision(values, values)

    rule.__doc__ = f"Take the action with the best mean prediction by {kind}."
    tags = [*options.pop("tags", ()), Tag.ESTIMATES]
    return strategy(name=name or kind, tags=tags, **options)(rule)


def _predicted(regressor: Any, problem: Problem) -> Floats:
    """Each action's mean predicted utility, or NaN for a state that no row shows."""
    data, actions, goal = problem.data, problem.actions, problem.goal
    levers, values = list(map(lever_of, actions)), np.full(len(actions), np.nan)
    columns, weights = observed_columns(data)
    columns = {name: column.repeat(weights.astype(np.int64)) for name, column in columns.items()}
    utilities = goal.utility(columns.__getitem__)
    for lever in dict.fromkeys(levers):
        at = [index for index, other in enumerate(levers) if other == lever]
        acts = lever is not None and (lever in goal.variables or problem.knowledge.may_cause(lever))
        known = ~np.isnan(utilities + (columns[lever] if lever and acts else 0))
        if not known.any():
            continue
        if lever is None or not acts:
            values[at] = utilities[known].mean()
            continue
        variable, (earlier,) = data.variables[data.axis(lever)], earlier_variables(problem, lever)
        covariates = [v for v, used in zip(data.variables, earlier, strict=True) if used]
        fixed = [_features(v, columns[v.name]) for v in covariates]
        features = np.hstack([_features(variable, columns[lever], gaps=False), *fixed])
        model = _seeded(regressor, int(problem.seeds[0])).fit(features[known], utilities[known])
        for index in at:
            value = actions[index].value
            if variable.numeric or value in columns[lever][known]:
                given = _features(variable, np.full(len(known), float(value)), gaps=False)
                values[index] = np.mean(model.predict(np.hstack([given, *fixed])))
    return values


def _features(variable: Variable, column: Floats, gaps: bool = True) -> Floats:
    """A number, or an indicator for each label, with axes (rows, features).

    With ``gaps``, a missing value has an indicator of its own, and the mean as its number.
    """
    missing, scale = np.isnan(column), scale_of(variable)
    if variable.numeric or scale is not None:
        numbers = column if scale is None else scale[np.nan_to_num(column).astype(np.int64)]
        filler = 0.0 if missing.all() else numbers[~missing].mean()
        features = np.where(missing, filler, numbers)[:, None]
    else:
        features = (column[:, None] == np.arange(variable.size == 2, variable.size)) * 1.0
    return np.column_stack([features, missing]) if gaps and missing.any() else features


def _seeded(regressor: Any, seed: int) -> Any:
    from sklearn.base import clone

    model = clone(regressor)
    settings: Mapping[str, Any] = model.get_params()
    unset = [k for k, v in settings.items() if k.endswith("random_state") and v is None]
    return model.set_params(**dict.fromkeys(unset, seed % 2**32))
