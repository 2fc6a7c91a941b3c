"""Advice in plain words."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from causaltourney.analysis.advice.answer import ActionEffect, Advice
from causaltourney.analysis.advice.conclusion import Reason
from causaltourney.analysis.advice.routes import Contradiction, Method
from causaltourney.contracts.report import Report, Section, TextTable
from causaltourney.shell import quote
from causaltourney.tournament.numbers import MISSING, counted, fixed

_BRIEF_ACTIONS = 6
_BRIEF_NAMES = 5
_BRIEF_CLAIMS = 2
_THIN = 0.02
_TIE = "(a tie)"


def advice_report(advice: Advice, brief: bool = True) -> Report:
    """The answer, the effects, the assumptions and the strategies. ``brief`` fits one screen."""
    most = _BRIEF_NAMES if brief else None
    sections: list[Section] = [_verdict(advice, most), _effects(advice, brief)]
    if assumed := " ".join(_assumptions(advice, most)):
        sections.append(assumed)
    if trust := " ".join(_trust(advice, most)):
        sections.append(trust)
    if handling := " ".join(_handling(advice, most)):
        sections.append(handling)
    sections += _strategies(advice, brief)
    records = [
        {"action": label, "recommended": label == advice.recommendation}
        | asdict(effect)
        | {"columns": ", ".join(effect.columns)}
        | _contradicted(advice, label)
        for label, effect in advice.effects.items()
    ]
    return Report(f"Advice for {advice.target}", sections, advice.to_dict(), records)


def _contradicted(advice: Advice, action: str) -> dict[str, str]:
    """A spreadsheet's column for what the rows reject, if they reject anything."""
    own = [one for one in advice.contradictions if action.startswith(f"{one.lever}=")]
    return {"contradictions": "; ".join(map(_independence, own))} if advice.contradictions else {}


def _independence(one: Contradiction) -> str:
    given = f" given {_listed(one.given, None)}" if one.given else ""
    chance = f"p = {one.p_value:.1g}" if one.p_value > 1e-99 else "p < 1e-99"
    return f"{one.first} is independent of {one.second}{given} ({chance})"


def _verdict(advice: Advice, most: int | None) -> str:
    first = next(iter(advice.effects))
    if advice.reason is None:
        return f"Recommended: {advice.recommendation}. It gives the best chance of {advice.target}."
    if advice.reason is Reason.DEPENDS_ON_ROLE:
        name = quote(advice.classify[0])
        roles = "role" if len(advice.classify) == 1 else "roles"
        how = f"If {advice.classify[0]} is settled before {_levers(advice)}, add --before {name}"
        why = f"the answer depends on the {roles} of {_listed(advice.classify, most)}. {how}"
        why += f"; if later, --after {name}."
    elif advice.reason is Reason.CONTRADICTED:
        claims = dict.fromkeys(f"that {_independence(one)}" for one in advice.contradictions)
        levers = dict.fromkeys(one.lever for one in advice.contradictions)
        why = (
            f"the data contradicts {advice.graph}. The rows reject what it implies: "
            f"{_listed(claims, most and _BRIEF_CLAIMS)}. The effect of {_listed(levers, most)} "
            "rests on this. Add the edge or the common cause that is missing."
        )
    elif advice.reason is Reason.UNIDENTIFIABLE:
        lost = [a for a, effect in advice.effects.items() if effect.method is Method.UNIDENTIFIABLE]
        why = (
            f"under this graph, the effect of {_listed(lost, most)} is unidentifiable: no amount "
            "of observation separates it from a hidden cause. Record that cause, or experiment."
        )
    else:
        why = f"the data cannot separate {_listed(advice.contenders, most)}"
        if advice.reason is Reason.THIN_OVERLAP:
            why += ", as they were not all seen in the same kinds of rows"
        why += f". The best estimate is for {first}."
    return f"No recommendation: {why}"


def _levers(advice: Advice) -> str:
    if len(advice.levers) == 1:
        return advice.levers[0]
    return "the other levers" if advice.classify[0] in advice.levers else "the levers"


def _effects(advice: Advice, brief: bool) -> TextTable:
    shown = list(advice.effects.items())
    if brief:
        shown = shown[:_BRIEF_ACTIONS]
    title = f"Chance of {advice.target}"
    if advice.usual is not None:
        title += f" ({fixed(advice.usual, 3)} as things are)"
    if len(shown) < len(advice.effects):
        title += f"; the best {len(shown)} of {len(advice.effects)} actions"
    columns = ("Action", "If done", "95% interval", "Chance best", "If seen", "Rows")
    return TextTable(title, columns, [_row(label, effect) for label, effect in shown])


def _row(label: str, effect: ActionEffect) -> tuple[str, ...]:
    tried = effect.method is Method.EXPERIMENT
    return (
        label,
        fixed(effect.estimate, 3),
        f"{fixed(effect.low, 3)} to {fixed(effect.high, 3)}",
        MISSING if effect.estimate is None else _percent(effect.chance_best),
        fixed(effect.see, 3),
        f"{effect.experimental_rows:,} set" if tried else f"{effect.rows:,}",
    )


def _assumptions(advice: Advice, most: int | None) -> Iterator[str]:
    def having(method: Method) -> dict[str, ActionEffect]:
        return {a: effect for a, effect in advice.effects.items() if effect.method is method}

    if tried := having(Method.EXPERIMENT):
        yield f"From experiments, as {advice.experiment} records them: {_listed(tried, most)}."
    elif advice.experiment:
        yield f"Only the rows in which {advice.experiment} says that nothing was set are used."
    adjusted = having(Method.ADJUSTMENT)
    columns = dict.fromkeys(name for effect in adjusted.values() for name in effect.columns)
    if advice.contradictions:
        if advice.hidden:
            yield f"Taken as hidden: {_listed(advice.hidden, most)}."
    elif advice.graph:
        hidden = f" (hidden: {_listed(advice.hidden, most)})" if advice.hidden else ""
        yield f"Assumed: {advice.graph} is right{hidden}."
    elif adjusted:
        scope = " for the rest" if tried else ""
        yield f"Assumed{scope}: nothing outside the table drives both a lever and the target."
    if adjusted:
        yield f"Adjusted for {_listed(columns, most) or 'nothing'}."
    if derived := having(Method.FORMULA):
        used = dict.fromkeys(name for effect in derived.values() for name in effect.columns)
        yield f"No adjustment would do; the do-calculus works through {_listed(used, most)}."
    if idle := having(Method.NO_EFFECT):
        yield f"By the graph, {_listed(idle, most)} cannot affect the target."
    if later := [name for name in advice.after if name not in advice.levers]:
        yield f"Left alone, as coming later: {_listed(later, most)}."
    if advice.unclassified:
        yield f"No role given: {_listed(advice.unclassified, most)}. Intervals cover either role."


def _trust(advice: Advice, most: int | None) -> Iterator[str]:
    thin = {a: e.unsupported for a, e in advice.effects.items() if _THIN <= e.unsupported < 1}
    if thin:
        rows = f"{'up to ' * (len(thin) > 1)}{max(thin.values()):.0%} of the rows"
        yield f"Thin overlap widens the interval of {_listed(thin, most)}: never seen in {rows}."
    best = advice.effects.get(advice.recommendation or "")
    if best and best.method is Method.EXPERIMENT:
        untried = [e for e in advice.effects.values() if e.method is not Method.EXPERIMENT]
        if any(effect.high > best.low for effect in untried):
            yield "An untried action might yet do better, in rows unlike those that show it."
    strength = advice.confounder_strength
    if strength is None or advice.reason not in (None, Reason.TOO_CLOSE):
        return
    what = "advice" if advice.recommendation else "lead of the best estimate"
    times = f"{strength:.2f}" if strength < 100 else "over 100"
    yield (
        f"To reverse the {what}, a hidden confounder would have to be {times} times as common "
        f"under one action, and make the target {times} times as likely."
    )


def _handling(advice: Advice, most: int | None) -> Iterator[str]:
    if advice.set_aside:
        named = (f"{name} ({why})" for name, why in advice.set_aside.items())
        yield f"Set aside: {_listed(named, most)}."
    if advice.missing:
        gaps = _listed((f"{name} in {rows:,}" for name, rows in advice.missing.items()), most)
        yield (
            f"Missing: {gaps} of {counted(advice.rows, 'row')}; "
            "each estimate uses the rows that have all that it needs."
        )
    yield from advice.notes


def _strategies(advice: Advice, brief: bool) -> Iterator[Section]:
    if (played := advice.tournament) is None:
        return
    few = 3 if brief else None
    groups: dict[str, list[str]] = {label: [] for label in (*advice.effects, _TIE)}
    for opinion in played.opinions:
        if opinion.choices:
            choice = opinion.choices[0] if len(opinion.choices) == 1 else _TIE
            groups[choice].append(f"{opinion.strategy} {_percent(opinion.accuracy)}")
    rows = [(choice, _listed(names, few, ", ")) for choice, names in groups.items() if names]
    if rows:
        worlds = f"{counted(played.worlds, 'world')} like this, of {counted(played.rows, 'row')}"
        columns = ("Choice", "Strategies, and how often each is right")
        yield TextTable(
            f"What the strategies choose; tested in {worlds}", columns, rows[:few], (0, 1)
        )
    if left := [lever for lever in advice.levers if lever not in played.columns]:
        yield f"The strategies were not offered {_listed(left, few)}."
    idle = [o for o in played.opinions if o.failed or (o.problem and not brief)]
    troubles = [f"{o.strategy} ({o.problem or 'failed in some worlds'})" for o in idle]
    if troubles:
        yield f"Declined or failed: {_listed(troubles, few)}."


def _percent(share: float | None) -> str:
    return MISSING if share is None else f"{share:.0%}"


def _listed(names: Iterable[str], most: int | None, last: str = " and ") -> str:
    """``a, b and c``, or ``a, b and 3 more``."""
    words = list(names)
    if most is not None and len(words) > most:
        words, last = [*words[:most], f"{len(words) - most} more"], " and "
    return last.join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
