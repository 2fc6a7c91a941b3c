"""The action with the best posterior mean, over graphs, mechanisms, hidden causes and noise.

``numeric`` serves problems with a numeric variable. For the others, read from ``discrete`` down:

- ``beliefs`` narrows a trial to the ``space`` of worlds that matter (``relevance``, ``priors``),
  reads its rows as ``cases``, and values the actions in the posterior's ``networks``.
- ``sampling`` gets those from an ``exact`` sum, or from a ``chain`` over graphs. That is ``latent``
  where true values are open, as with ``noise``, for which it weighs the ``evidence``.
- ``design`` spends a budget, and ``targets`` learns what uncertain actions do.

The modules whose names start with an underscore are compiled.
"""

from typing import Annotated

from causaltourney import Decision, Parameter, Problem, Tag, strategy


@strategy(
    batched=True,
    pieces=10,
    citation="Madigan & York (1995); Frazier, Powell & Dayanik (2009)",
    tags=[Tag.ESTIMATES],
)
def posterior(
    problem: Problem,
    effort: Annotated[
        float,
        Parameter(
            "Scales the number of worlds drawn from the posterior.", 0.1, 1000, technical=True
        ),
    ] = 1.0,
) -> Decision:
    """Take the best expected utility less cost, averaged over graphs, mechanisms and noise.

    With a budget, it first experiments where that most improves the choice.
    """
    if problem.observed.numeric:
        from .numeric import numeric_decision

        return numeric_decision(problem, effort)
    from .discrete import discrete_decision

    return discrete_decision(problem, effort)
