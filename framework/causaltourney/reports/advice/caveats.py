"""What the advice assumes, how far it can be trusted, and which rows it rests on."""

from collections.abc import Iterator

from causaltourney.analysis.advice.answer import ActionEffect, Advice, Trait
from causaltourney.analysis.advice.conclusion import Reason
from causaltourney.analysis.advice.routes import Method
from causaltourney.reports.advice.words import Amounts, listed, percent
from causaltourney.tournament.numbers import counted

_THIN = 0.02
_MOST_SET_ASIDE = 12


def assumptions(advice: Advice, most: int | None) -> Iterator[str]:
    """What each estimate rests on."""

    def having(*methods: Method) -> dict[str, ActionEffect]:
        return {a: effect for a, effect in advice.effects.items() if effect.method in methods}

    def columns(*methods: Method) -> str:
        used = (name for effect in having(*methods).values() for name in effect.columns)
        return listed(dict.fromkeys(used), most)

    if tried := having(Method.EXPERIMENT):
        yield f"From experiments, as {advice.experiment} records them: {listed(tried, most)}."
    elif advice.experiment:
        yield f"Only the rows in which {advice.experiment} says that nothing was set are used."
    if assigned := dict.fromkeys(effect.lever for effect in having(Method.RANDOMIZED).values()):
        yield f"Assumed: {listed(assigned, most)} assigned at random."
        sharpening = columns(Method.RANDOMIZED)
        yield (
            f"Adjusted, for precision alone, for {sharpening}."
            if sharpening
            else "Columns given to --before would add precision."
        )
    if advice.instrument:
        name, lever = advice.instrument.column, advice.levers[0]
        given = f" given {adjusted}" if (adjusted := columns(Method.INSTRUMENT)) else ""
        yield (
            f"Assumed: {name} is as good as random{given}, acts only through {lever}, and moves "
            "nobody the other way."
        )
    if advice.contradictions:
        if advice.hidden:
            yield f"Taken as hidden: {listed(advice.hidden, most)}."
    elif advice.graph:
        hidden = f" (hidden: {listed(advice.hidden, most)})" if advice.hidden else ""
        yield f"Assumed: {advice.graph} is right{hidden}."
    elif having(Method.ADJUSTMENT):
        scope = " for the rest" if tried or assigned else ""
        yield f"Assumed{scope}: nothing else drives both a lever and the outcome."
    if having(Method.ADJUSTMENT):
        yield f"Adjusted for {columns(Method.ADJUSTMENT) or 'nothing'}."
    if having(Method.FORMULA):
        yield f"No adjustment would do; the do-calculus works through {columns(Method.FORMULA)}."
    if idle := having(Method.NO_EFFECT):
        yield f"By the graph, {listed(idle, most)} cannot affect the target."
    if later := [name for name in advice.after if name not in advice.levers]:
        yield f"Left alone, as coming later: {listed(later, most)}."
    if advice.unclassified:
        yield f"No role given: {listed(advice.unclassified, most)}. Intervals cover either role."


def trust(advice: Advice, most: int | None) -> Iterator[str]:
    """What could make the answer wrong."""
    thin = {a: e.unsupported for a, e in advice.effects.items() if _THIN <= e.unsupported < 1}
    if thin:
        rows = f"{'up to ' * (len(thin) > 1)}{max(thin.values()):.0%} of the rows"
        yield f"Thin overlap widens the interval of {listed(thin, most)}: never seen in {rows}."
    best = advice.effects.get(advice.recommendation or "")
    if best and best.method is Method.EXPERIMENT:
        untried = [e for e in advice.effects.values() if e.method is not Method.EXPERIMENT]
        if any(e.low < best.high if advice.minimizes else e.high > best.low for e in untried):
            yield "An untried action might yet do better, in rows unlike those that show it."
    if advice.balance:
        before, worst = (
            max(b.before for b in advice.balance),
            max(advice.balance, key=lambda b: b.after),
        )
        yield (
            f"The largest imbalance is {before:.2f} SD before adjustment, and {worst.after:.2f} "
            f"after{f' ({worst.column})' * (len(advice.balance) > 1)}."
        )
    strength = advice.confounder_strength
    if strength is not None and advice.reason in (None, Reason.TOO_CLOSE):
        what = "advice" if advice.recommendation else "lead"
        times = f"{strength:.2f}" if strength < 100 else "over 100"
        outcome = "the rarer outcome" if advice.is_event else "a good outcome"
        yield (
            f"To reverse the {what}, a hidden confounder would need risk ratios of {times} with "
            f"the lever and with {outcome} (the E-value)."
        )


def compliance(advice: Advice) -> Iterator[str]:
    """How far an instrument moves the lever, and what that leaves open about everyone."""
    if (found := advice.instrument) is None:
        return
    lever, amounts = advice.levers[0], Amounts(advice)
    moves = f"in {percent(found.shift)} of the rows" if found.bounds else f"by {found.shift:.3g}"
    yield f"{found.column} moves {lever} {moves} (F = {found.strength:,.1f})."
    if found.bounds and found.outer_bounds and advice.contrasts:
        yield (
            f"For everyone, the difference lies from {amounts.span(*found.bounds)}, or with "
            f"sampling error from {amounts.span(*found.outer_bounds)}."
        )


def overlap(advice: Advice, most: int | None) -> Iterator[str]:
    """The answer for the rows that overlap, and who they are."""
    if (found := advice.overlap) is None:
        return
    yield (
        f"Overlap is poor: only {counted(found.rows, 'row')} ({percent(found.share)}) might well "
        "have shown each action."
    )
    if found.traits:
        yield f"They have {listed(map(_trait, found.traits), None)}."
    differences = listed(map(Amounts(advice).contrast, found.contrasts), most and 2)
    best = f"; {found.recommendation} is best" if found.recommendation else ""
    yield f"Among them, {differences or 'no two actions can be compared'}{best}."


def _trait(one: Trait) -> str:
    if one.label is not None:
        return (
            f"{one.column}={one.label} in {percent(one.inside)} (the rest: {percent(one.outside)})"
        )
    inside, outside = (
        f"{x:,.0f}" if abs(x) >= 100 else f"{x:.3g}" for x in (one.inside, one.outside)
    )
    return f"a mean {one.column} of {inside} (the rest: {outside})"


def handling(advice: Advice, most: int | None) -> Iterator[str]:
    """Which rows and columns were used, and what was done about gaps."""
    used = f"Rows used: {advice.rows_used:,} of {advice.rows_read:,}"
    if advice.clusters is not None:
        used += f", in {counted(advice.clusters, 'cluster')} of {advice.cluster}"
    yield used + (f", weighted by {advice.weight}." if advice.weight else ".")
    for words, imputed in (("Missing", False), ("Missing, and multiply imputed", True)):
        gaps = [
            f"{n} in {k:,}" for n, k in advice.missing.items() if (n in advice.imputed) == imputed
        ]
        if gaps:
            yield f"{words}: {listed(gaps, most)}."
    reasons: dict[str, list[str]] = {}
    for name, why in advice.set_aside.items():
        if name not in (advice.cluster, advice.weight):
            reasons.setdefault(why, []).append(name)
    if reasons:
        few = 3 if most else _MOST_SET_ASIDE
        groups = (f"{listed(names, few)} ({why})" for why, names in reasons.items())
        yield f"Set aside: {'; '.join(groups)}."
    yield from advice.notes
