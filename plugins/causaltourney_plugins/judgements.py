"""Diagnostic and predictive judgements: how likely is one event, given others?"""

from functools import lru_cache
from itertools import accumulate
from typing import Annotated

import numpy as np

from causaltourney import Declined, Parameter, Problem, Question, Questions, Tag, strategy
from causaltourney.arrays import Bools, Floats, ratio
from causaltourney.learning import elemental
from causaltourney.learning.contingency import among_causes, contingency
from causaltourney.problems.hypotheses import MAX_VARIABLES, joint_states

_BaseRate = Annotated[float, Parameter("The chance of a variable without causes.", 0.001, 0.999)]
_Strength = Annotated[float, Parameter("The strength of every link.", 0.001, 0.999)]
_Background = Annotated[float, Parameter("An effect's chance without its causes.", 0.001, 0.999)]
_MOST_CASES = 5_000


@strategy(batched=True, citation="Rehder & Waldmann (2017)", tags=[Tag.NEEDS_QUESTIONS])
def causal_bayes_net(
    problem: Problem,
    base_rate: _BaseRate = 0.5,
    strength: _Strength = 0.75,
    background: _Background = 0.25,
) -> Floats:
    """Answer by exact inference in a noisy-OR network.

    The parameters stand in for the numbers that the stimulus does not tell. Where it shows cases
    in place of a network, the answer is their relative frequency.
    """
    return _answers(problem, _joint(problem, base_rate, strength, background))


@strategy(batched=True, citation="Davis & Rehder (2020)", tags=[Tag.NEEDS_QUESTIONS])
def mutation_sampler(
    problem: Problem,
    base_rate: _BaseRate = 0.5,
    strength: _Strength = 0.75,
    background: _Background = 0.25,
    length: Annotated[float, Parameter("The states in a chain of thought.", 2, 200)] = 12.0,
) -> Floats:
    """Answer from a short Metropolis chain over the network's states, which starts at a prototype.

    The chain begins with all variables present or all absent, and each step proposes to flip one.
    It stays near its start, so variables seem to go together even where they are screened off. The
    answer is taken from the chain's expected visits to each state.
    """
    joint = _joint(problem, base_rate, strength, background)
    moves, start = _mutations(joint), np.zeros((len(joint), 1, joint.shape[1]))
    start[..., [0, -1]] = 0.5
    shares = np.minimum(np.arange(length, 0, -1), 1)  # Of a fractional length, the last is a part.
    chain = np.concatenate([*accumulate([moves] * (len(shares) - 1), np.matmul, initial=start)], 1)
    return _answers(problem, shares @ chain + 1e-10)  # Of states never visited, the answer is 0.5.


@strategy(batched=True, citation="Meder, Mayrhofer & Waldmann (2014)")
def structure_induction(
    problem: Problem,
    link_prior: Annotated[float, Parameter("The prior chance of a link.", 0.001, 0.999)] = 0.5,
) -> Floats:
    """Judge a 2×2 table under two structures, with a link and without, and weigh them by the data.

    The link is a noisy-OR, and all its parameters are uniform beforehand. Among actions, take the
    highest P(effect | cause) so judged. Of two variables in a question, the first is the cause.
    """
    if not isinstance(problem.goal, Questions):
        return among_causes(problem, _predicted(contingency(problem), 1, link_prior))
    data = problem.data
    if [v.size for v in data.variables] != [2, 2] or problem.knowledge.hypotheses is not None:
        raise Declined("needs the cases of one cause and one effect")
    table = data.counts(*data.names).reshape(-1, 4).T[::-1].astype(float)
    answers = [_judged(table, data.names[0], one, link_prior) for one in problem.goal.questions]
    return np.column_stack(answers)


def _joint(problem: Problem, base_rate: float, strength: float, background: float) -> Floats:
    """The weight of each joint state, with axes (trials, states)."""
    if not isinstance(problem.goal, Questions):
        raise Declined("needs a question about a probability")
    variables = problem.data.variables
    if len(variables) > MAX_VARIABLES or any(variable.size != 2 for variable in variables):
        raise Declined(f"needs at most {MAX_VARIABLES} variables, each with two states")
    if (told := problem.knowledge.hypotheses) is None:
        return problem.data.counts(*problem.data.names).reshape(problem.trials, -1).astype(float)
    return np.asarray(told.filled(base_rate, strength, background).joint().mean(axis=1))


def _mutations(joint: Floats) -> Floats:
    """Metropolis steps that propose to flip one variable, with axes (trials, from, to)."""
    states, variables = np.arange(size := joint.shape[1]), size.bit_length() - 1
    flipped = states ^ (1 << np.arange(variables))[:, None]
    accepted = np.minimum(ratio(joint[:, flipped], joint[:, None], undefined=1), 1)
    moves = np.zeros((len(joint), size, size))
    moves[:, states, flipped] = accepted / variables
    moves[:, states, states] = 1 - accepted.mean(axis=1)
    return moves


def _answers(problem: Problem, joint: Floats) -> Floats:
    assert isinstance(problem.goal, Questions)
    both, given = joint @ _marks(problem.data.names, problem.goal.questions)
    return ratio(both, given)


@lru_cache(maxsize=256)
def _marks(names: tuple[str, ...], questions: tuple[Question, ...]) -> Bools:
    """The states with query and evidence, and with the evidence: (2, states, questions)."""
    states = joint_states(len(names))
    marks = np.ones((2, len(states), len(questions)), bool)
    for at, question in enumerate(questions):
        for marked, settings in zip(marks, ([question.query], []), strict=True):
            for setting in (*settings, *question.given):
                marked[:, at] &= states[:, names.index(setting.variable)] == setting.state
    return marks


def _judged(table: Floats, cause: str, question: Question, link_prior: float) -> Floats:
    if len(question.given) != 1:
        raise Declined("needs the cause or the effect to be given")
    a, b, c, d = table
    if question.query.variable == cause:
        link = _link(table, link_prior)
        linked = [_diagnosed(*cells, question.given[0].state) for cells in table.T.tolist()]
        present = link * linked + (1 - link) * (a + b + 1) / (a + b + c + d + 2)
    else:
        present = _predicted(table, question.given[0].state, link_prior)
    return np.asarray(present if question.query.state else 1 - present)


def _link(table: Floats, prior: float) -> Floats:
    """The posterior probability of the link."""
    log_odds = elemental.causal_support(*table) + np.log(prior / (1 - prior))
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def _predicted(table: Floats, cause: int, link_prior: float) -> Floats:
    """P(effect | the cause's state): the evidence with one more such case, over that without."""
    a, b, c, d = table
    prior_odds = np.log(link_prior / (1 - link_prior))
    before, after = (
        np.logaddexp(0, prior_odds + elemental.causal_support(*cells))
        for cells in (table, (a + cause, b, c + 1 - cause, d))
    )
    return np.asarray((a + c + 1) / (a + b + c + d + 2) * np.exp(after - before))


@lru_cache(maxsize=2**14)
def _diagnosed(a: float, b: float, c: float, d: float, effect: int) -> float:
    """The posterior mean of P(cause | the effect's state), given that there is a link."""
    from scipy.special import betaincinv, roots_sh_legendre, xlogy

    if (cases := a + b + c + d) > _MOST_CASES:
        raise Declined(f"diagnoses from at most {_MOST_CASES:,} cases")
    points, weights = roots_sh_legendre(32 + int(6 * cases**0.5))
    absent = points[:, None]  # The effect's chance without the cause; then with it.
    present = 1 - (1 - absent) * (1 - points)
    logs = xlogy(a, present) + xlogy(b, 1 - present) + xlogy(c, absent) + xlogy(d, 1 - absent)
    posterior = np.exp(logs - logs.max()) * weights[:, None] * weights
    odds = (absent / present if effect else (1 - absent) / (1 - present))[..., None]
    quantiles, masses = roots_sh_legendre(48)
    rates = betaincinv(a + b + 1, c + d + 1, quantiles)
    return float(
        (posterior * (rates / (rates + odds * (1 - rates)) @ masses)).sum() / posterior.sum()
    )
