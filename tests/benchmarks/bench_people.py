"""Fitting people against a plain loop of scipy fits, and the memory of a large fit."""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import Row, cli, cpu_seconds
from scipy import optimize, special

import causaltourney as ct
from oracles import SHARED

STUDY = SHARED / "people" / "nussenbaum2020"
PAIR = ["expected-information", "positive-test"]
TEN = [
    *("intervention-finder", "correlation", "delta-p", "causal-power", "causal-support"),
    *("sparse-strong", "rescorla-wagner", "bayesian", "model-averaging", "noisy-or"),
]


def plain_scores(stimulus):
    """Expected information and positive test for each node, as shares, by enumeration."""
    size, information, central = stimulus.nodes, [], []
    states = np.array(list(itertools.product((0, 1), repeat=size)))
    graphs = np.zeros((2, size, size))
    for graph, text in zip(graphs, (stimulus.graph1, stimulus.graph2), strict=True):
        for edge in text.split():
            graph[ord(edge[0]) - 65, ord(edge[2]) - 65] = 1
    on = 1 - (1 - stimulus.strength) ** (states @ graphs)
    reached = np.linalg.matrix_power(graphs + np.eye(size), size) > 0
    for node in range(size):
        forced = np.where(np.arange(size) == node, 1, on)
        outcomes = np.where(states, forced, 1 - forced).prod(axis=2)
        information.append(special.rel_entr(outcomes, outcomes.mean(axis=0)).sum() / 2)
        central.append(((reached[:, node] * graphs.sum(axis=2)).sum(1) / graphs.sum((1, 2))).max())
    return np.array([information, central]) / np.sum([information, central], axis=1)[:, None]


def plain_fit(people, recompute):
    """The summed log-likelihoods of both strategies and their mixture.

    The strategies are computed again in every likelihood, or else once for each person.
    """
    stimuli = {one.stimulus: one for one in pd.read_csv(STUDY / "stimuli.csv").itertuples()}
    answers, totals = pd.read_csv(STUDY / "responses.csv"), np.zeros(3)

    def scores(own):
        found = np.full((len(own), 2, 4), np.nan)
        for row, stimulus in zip(found, map(stimuli.get, own.stimulus), strict=True):
            row[:, : stimulus.nodes] = plain_scores(stimulus)
        return found

    def loss(x, weight, own, chosen, kept):
        both, weight = scores(own) if recompute else kept, x[-1] if weight is None else weight
        weights = np.exp(x[0] * (weight * both[:, 0] + (1 - weight) * both[:, 1]))
        return -np.log(weights[np.arange(len(own)), chosen] / np.nansum(weights, axis=1)).sum()

    for _, own in itertools.islice(answers.groupby("participant"), people):
        fixed = own, [ord(letter) - 65 for letter in own.response], scores(own)
        for at, weight in enumerate((1, 0, None)):
            free = slice(2 if weight is None else 1)
            start, bounds = [2, 0.5][free], [(0, 100), (0, 1)][free]
            totals[at] -= optimize.minimize(loss, start, (weight, *fixed), bounds=bounds).fun
    return totals


def against_loops():
    def ours():
        files = STUDY / "responses.csv", STUDY / "stimuli.csv"
        return ct.fit(*files, mixtures=["+".join(PAIR)], folds=0)

    found = [ours()[name].log_likelihood for name in (*PAIR, "+".join(PAIR))]
    assert np.allclose(found, plain_fit(90, False), atol=0.1)
    work, seconds = "`fit`, three models of 90 people's 40 choices", cpu_seconds(ours)
    again = 15 * cpu_seconds(lambda: plain_fit(6, True), 1)
    once = cpu_seconds(lambda: plain_fit(90, False), 1)
    return [
        Row(work, seconds, "a loop of scipy fits that recomputes the strategy", again, 10),
        Row(work, seconds, "the same with its scores kept", once),
    ]


def large_fit():
    work = "The command fit, 1,000 simulated participants by 100 trials by 10 strategies"
    with tempfile.TemporaryDirectory() as folder:
        study, answers = Path(folder, "study"), Path(folder, "answers.csv")
        ct.design("confounder", TEN, 100, out=study, defaults=True, simulated=5)
        pd.DataFrame(dict(ct.simulate_answers(study, TEN, 100))).to_csv(answers, index=False)
        used = cli("fit", answers, "--stimuli", study, *(f"--strategy={name}" for name in TEN))
    return [
        Row(work, used.memory, "the limit", 1000, 1, "MB"),
        Row(work, used.cpu, "the goal", 60, 1),
    ]


def measure() -> list[Row]:
    return [*(against_loops() if STUDY.is_dir() else []), *large_fit()]
