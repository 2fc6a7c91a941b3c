"""The advice's first sentences: what to do, or why that cannot be said."""

from causaltourney.analysis.advice.answer import Advice
from causaltourney.analysis.advice.conclusion import Reason
from causaltourney.analysis.advice.instrument import LEAST_STRENGTH
from causaltourney.analysis.advice.routes import Contradiction, Method
from causaltourney.reports.advice.words import listed, percent, quantity
from causaltourney.shell import quote

_BRIEF_CLAIMS = 2


def verdict(advice: Advice, most: int | None) -> str:
    """With at most ``most`` names in a list."""
    whom = [f"rows with {advice.among}"] * bool(advice.among)
    if advice.instrument:
        whom.insert(0, f"those whom {advice.instrument.column} moves")
    among = f" among {', in '.join(whom)}" if whom else ""
    if advice.reason is None:
        best = f"{'lowest' if advice.minimizes else 'highest'} {quantity(advice)}"
        return f"Recommended: {advice.recommendation}. It gives the {best}{among}."
    return f"No recommendation{among}: {_why_not(advice, most)}"


def independence(one: Contradiction) -> str:
    """What a graph implies and the rows reject."""
    given = f" given {listed(one.given, None)}" if one.given else ""
    chance = f"p = {one.p_value:.1g}" if one.p_value > 1e-99 else "p < 1e-99"
    return f"{one.first} is independent of {one.second}{given} ({chance})"


def _why_not(advice: Advice, most: int | None) -> str:
    if advice.reason is Reason.DEPENDS_ON_ROLE:
        name = quote(advice.classify[0])
        roles = "role" if len(advice.classify) == 1 else "roles"
        how = f"If {advice.classify[0]} is settled before {_levers(advice)}, add --before {name}"
        why = f"the answer depends on the {roles} of {listed(advice.classify, most)}. {how}"
        return f"{why}; if later, --after {name}.{_likelier(advice)}"
    if advice.reason is Reason.CONTRADICTED:
        claims = dict.fromkeys(f"that {independence(one)}" for one in advice.contradictions)
        levers = dict.fromkeys(one.lever for one in advice.contradictions)
        return (
            f"the data contradicts {advice.graph}. The rows reject what it implies: "
            f"{listed(claims, most and _BRIEF_CLAIMS)}. The effect of {listed(levers, most)} "
            "rests on this. Add the edge or the common cause that is missing."
        )
    if advice.reason is Reason.UNIDENTIFIABLE:
        lost = [a for a, effect in advice.effects.items() if effect.method is Method.UNIDENTIFIABLE]
        return (
            f"under this graph, the effect of {listed(lost, most)} is unidentifiable: no amount "
            "of observation separates it from a hidden cause. Record that cause, or experiment."
        )
    if advice.reason is Reason.WEAK_INSTRUMENT and advice.instrument:
        return (
            f"{advice.instrument.column} is a weak instrument. It hardly moves {advice.levers[0]} "
            f"(F = {advice.instrument.strength:.1f}, under {LEAST_STRENGTH}), so the least flaw in "
            "it would swamp the effect."
        )
    why = f"the data cannot separate {listed(advice.contenders, most)}"
    if advice.reason is Reason.THIN_OVERLAP:
        why += ", as they were not all seen in the same kinds of rows"
    return f"{why}. The best estimate is for {next(iter(advice.effects))}.{_likelier(advice)}"


def _likelier(advice: Advice) -> str:
    """Why another action than that of the best estimate is most likely the best, if one is."""
    known = {label: e for label, e in advice.effects.items() if e.estimate is not None}
    first = next(iter(known), "")
    likeliest = max(known, key=lambda label: round(known[label].chance_best, 2), default="")
    if likeliest == first:
        return ""
    if advice.unclassified:
        cause = "the columns without a role may be confounders"
    elif known[first].unsupported or known[likeliest].unsupported:
        cause = "in rows that never show an action, it may do anything"
    else:
        cause = "an estimate from fewer rows may be further off"
    chance = percent(known[likeliest].chance_best)
    return f" Yet {likeliest} is likelier than {first} to be best ({chance}), as {cause}."


def _levers(advice: Advice) -> str:
    if len(advice.levers) == 1:
        return advice.instrument.column if advice.instrument else advice.levers[0]
    return "the other levers" if advice.classify[0] in advice.levers else "the levers"
