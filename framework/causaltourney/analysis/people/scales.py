"""The response that a request asks for, and the scale on which ratings were given."""

import re
from dataclasses import replace

import numpy as np

from causaltourney.analysis.people.responses import Lapse, Rating, Response, Softmax
from causaltourney.errors import InputError
from causaltourney.formats.people.answers import Answers
from causaltourney.formats.people.stimuli import Stimuli
from causaltourney.formats.tables.table import find

FITTED = "fitted"
_NUMBER = r"\s*([-+]?\d{1,9}(?:\.\d+)?)\s*"
_FINEST = 1 / 200
"""The least standard deviation of ratings, as a share of their scale."""


def response_kind(asked: str | None, stimuli: Stimuli, usual: str = "softmax") -> str:
    """``softmax``, ``lapse`` or ``rating``, if the stimuli allow it."""
    kind = "rating" if stimuli.rated else usual
    kind = find("response", asked or kind, ["softmax", "lapse", "rating"])
    if (kind == "rating") != stimuli.rated:
        wanted = "a rating" if stimuli.rated else "a choice among several options"
        raise InputError(f"{stimuli.table.source}: the stimuli ask for {wanted}, so not for {kind}")
    return kind


def choice_response(kind: str, stimuli: Stimuli) -> Response:
    """The response of that name."""
    return (Lapse if kind == "lapse" else Softmax)(stimuli.offered)


def rating_response(stimuli: Stimuli, low: float | None = None, high: float = 100) -> Rating:
    """Raw ratings. The scale's ends are the judgements −1 and 1 if it, or some stimulus, allows a
    negative one, and else 0 and 1. By default it runs from −100 or from 0."""
    judgements = np.array([task.judgements for task in stimuli.task_of])
    signed = judgements[:, 0].min() < 0
    low = -high * signed if low is None else low
    zero = (low + high) / 2 if signed or low < 0 else low
    return Rating(judgements, zero, high - zero, _FINEST * (high - low))


def rated(stimuli: Stimuli, answers: Answers, scale: str | None) -> tuple[Stimuli, Answers, Rating]:
    """The stimuli and the ratings as they are to be compared, and the response."""
    values, ends, notes = answers.value, _ends(scale), list(answers.notes)
    unsigned = (ends[0] if ends else values.min()) >= 0
    if unsigned and (one_way := stimuli.one_way()) is not stimuli:
        stimuli = one_way
        notes.append("With no negative rating and no column framing, causes can only generate.")
    lowest, _, highest = np.array([task.judgements for task in stimuli.task_of]).T
    both_ways, preventive = (lowest < 0) & (highest > 0), highest[answers.stimulus] == 0
    low, high = ends or (-100 * (lowest.min() < 0), 100)
    if scale != FITTED:
        _check_range(answers, low, high)
    if not scale and 0 < (most := np.abs(values).max()) <= 10 <= len(values):
        raise InputError(
            f"{answers.tables[0].source}: no rating is beyond {most:g}, so their scale may not end "
            "at 100; name it, as in --scale 0..10, or add --scale fitted"
        )
    if unsigned and lowest.min() < 0 and not both_ways.any():
        zero = max(low, 0)
        values, low = np.where(preventive, 2 * zero - values, values), 2 * zero - high
        notes.append("No rating is negative, so those of prevention are taken as negative.")
    response = rating_response(stimuli, low, high)
    if scale == FITTED:
        least, names = _FINEST * (np.ptp(values) or 1), ("sd", "intercept", "slope")
        response = replace(response, least_sd=least, names=names)
    return stimuli, replace(answers, value=values, notes=tuple(notes)), response


def _ends(scale: str | None) -> tuple[float, float] | None:
    if scale is None or scale == FITTED:
        return None
    ends = re.fullmatch(rf"{_NUMBER}\.\.{_NUMBER}", scale.replace("−", "-"))
    if not ends or float(ends[1]) >= float(ends[2]):
        raise InputError(f"--scale is LOW..HIGH, such as 0..10, or {FITTED}; not {scale!r}")
    return float(ends[1]), float(ends[2])


def _check_range(answers: Answers, low: float, high: float) -> None:
    for at in np.flatnonzero((answers.value < low) | (answers.value > high))[:1].tolist():
        raise InputError(
            f"{answers.place(at)}: the rating {answers.value[at]:g} is not on the scale "
            f"{low:g}..{high:g}; --scale names another, and --missing a code for no answer"
        )
