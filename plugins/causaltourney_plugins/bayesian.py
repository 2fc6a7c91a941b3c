"""Bayesian structure learning: the benchmark of Meder et al. (2010), and its averaging form."""

from typing import Annotated, Literal

from causaltourney import Decision, Parameter, Problem, Tag, strategy
from causaltourney.learning.averaging import learned_values
from causaltourney.learning.scores import Score, ScoreKind
from causaltourney.learning.search import Search

_Score = Annotated[
    ScoreKind, Parameter("The score of a graph; on numeric data always BIC, or MDL.")
]
_Samples = Annotated[float, Parameter("BDeu's equivalent sample size.", 0.001, 1e6)]
_Parents = Annotated[
    int, Parameter("The most parents where search is not exhaustive.", 1, 11, technical=True)
]


@strategy(
    batched=True, citation="Cooper & Herskovits (1992); Meder et al. (2010)", tags=[Tag.ESTIMATES]
)
def bayesian(
    problem: Problem,
    score: _Score = "k2",
    estimate: Annotated[
        Literal["ml", "map", "mean"],
        Parameter("Tables by maximum likelihood, or at the posterior's mode or mean."),
    ] = "ml",
    prior: Annotated[
        float, Parameter("Each cell's Dirichlet prior, for map and mean.", 1, 1e6)
    ] = 2,
    equivalent_samples: _Samples = 1,
    max_parents: _Parents = 8,
) -> Decision:
    """Learn the best graph by K2, fit it by maximum likelihood, and apply the do-calculus.

    It tries every graph that the knowledge allows where they are few, and climbs greedily where
    they are not. Graphs that tie are averaged. On numeric data the model is linear and Gaussian,
    and the score is BIC.
    """
    search = Search(Score(score, equivalent_samples), max_parents=max_parents)
    pseudo_count = {"ml": 0.0, "map": prior - 1, "mean": prior}[estimate]
    values, graph = learned_values(problem, search, pseudo_count)
    return Decision(values, values, diagnostics={"graph": graph})


@strategy(
    batched=True, citation="Madigan & York (1995); Koivisto & Sood (2004)", tags=[Tag.ESTIMATES]
)
def model_averaging(
    problem: Problem,
    score: _Score = "k2",
    prior: Annotated[float, Parameter("Each cell's Dirichlet prior in the tables.", 0, 1e6)] = 1,
    equivalent_samples: _Samples = 1,
    max_parents: _Parents = 8,
    graphs: Annotated[
        int, Parameter("The graphs to draw where no sum is exact.", 1, 1000, technical=True)
    ] = 12,
) -> Decision:
    """Weigh every graph by its posterior, and take the action of the best posterior mean value.

    Given a causal order and few candidate parents, the sum over graphs is exact. Otherwise graphs
    are drawn: independently among few variables, and by Gibbs sampling among many. On numeric data
    the model is linear and Gaussian, the score is BIC, and graphs are always drawn.
    """
    search = Search(Score(score, equivalent_samples), True, graphs, max_parents)
    values, graph = learned_values(problem, search, prior)
    return Decision(values, values, diagnostics={"graph": graph})
