"""Fits against plain loops of scipy, which share no code with them."""

from typing import Annotated

import numpy as np
import pytest
from scipy import optimize, special, stats

import causaltourney as ct
from causaltourney.analysis.people import tallies

RNG = np.random.default_rng(4)
CELLS = RNG.integers(1, 12, (24, 4))
COUNTS = {"stimulus": list(range(24))} | dict(
    zip(("n11", "n10", "n01", "n00"), CELLS.T, strict=True)
)
WITH, WITHOUT = (CELLS[:, at] / CELLS[:, at : at + 2].sum(axis=1) for at in (0, 2))
ROWS = RNG.integers(0, 2, (30, 16, 4))
CASES = {"stimulus": np.arange(30).repeat(16)} | dict(
    zip("ABCE", ROWS.reshape(-1, 4).T, strict=True)
)
CHOICES = ct.read_stimuli(CASES, "E=1", ["A=1", "B=1", "C=1"])
HITS, FALSE_ALARMS = ((ROWS[..., :3] * (ROWS[..., 3:] == e)).mean(axis=1) for e in (1, 0))
Share = Annotated[float, ct.Parameter("", 0, 1)]


def shares(problem, effect):
    counts = [problem.data.counts(action.variable, "E")[1, effect] for action in problem.actions]
    return np.array(counts) / problem.data.samples


@ct.strategy
def hits(problem):
    return shares(problem, 1)


@ct.strategy
def wary(problem):
    return -shares(problem, 0)


@ct.strategy(batched=True)
def weighted(problem, first: Share = 0.5, second: Share = 0.5):
    counts = problem.data.counts("C", "E")
    rates = counts[..., 1] / counts.sum(axis=2)
    return first * rates[:, 1:] - second * rates[:, :1]


def table(answers, labels=None):
    people, stimuli = np.indices(answers.shape).reshape(2, -1)
    given = answers.ravel() if labels is None else np.array(list(labels))[answers.ravel()]
    return {"participant": people, "stimulus": stimuli, "response": given}


def chosen(scores, people, seed=0):
    return (scores + np.random.default_rng(seed).gumbel(size=(people, *scores.shape))).argmax(-1)


def softmax_loss(scores, choices):
    return -special.log_softmax(scores, axis=1)[np.arange(len(choices)), choices].sum()


def test_softmax_fits_and_mixtures_are_the_maxima_that_scipy_finds():
    choices = chosen(5 * (HITS - FALSE_ALARMS), 6)
    found = ct.fit(table(choices, "ABC"), CHOICES, mixtures=[(hits, wary)])
    for person, own in zip(found.participants, choices, strict=True):
        one = optimize.minimize(lambda x, c=own: softmax_loss(x * HITS, c), [1], bounds=[(0, 100)])
        both = optimize.minimize(
            lambda x, c=own: softmax_loss(x[0] * (x[1] * HITS - (1 - x[1]) * FALSE_ALARMS), c),
            [1, 0.5],
            bounds=[(0, 100), (0, 1)],
        )
        assert person.fits["hits"].log_likelihood == pytest.approx(-one.fun, abs=1e-3)
        assert person.fits["hits"].parameters["beta"] == pytest.approx(one.x[0], abs=0.02)
        mixed = person.fits["hits+wary"]
        assert mixed.log_likelihood == pytest.approx(-both.fun, abs=1e-3)
        assert mixed.parameters["weight"] == pytest.approx(both.x[1], abs=0.01)
        assert mixed.bic == pytest.approx(2 * np.log(30) - 2 * mixed.log_likelihood)
        assert person.fits["random"].bic == pytest.approx(60 * np.log(3))
        assert person.best == min(person.fits, key=lambda name, p=person: p.fits[name].bic)


def test_a_lapse_rate_is_the_maximum_with_ties_shared():
    choices = chosen(20 * HITS, 5)
    best = HITS.max(axis=1, keepdims=True) == HITS
    assert (best.sum(axis=1) > 1).any()
    found = ct.fit(table(choices, "ABC"), CHOICES, hits, response="lapse")
    rates = np.linspace(1e-9, 1, 2001)[:, None]
    for person, own in zip(found.participants, choices, strict=True):
        share = (best / best.sum(axis=1, keepdims=True))[np.arange(30), own]
        curve = np.log((1 - rates) * share + rates / 3).sum(axis=1)
        assert person.fits["hits"].log_likelihood == pytest.approx(curve.max(), abs=1e-3)
        assert person.fits["hits"].parameters["lapse"] == pytest.approx(
            rates[curve.argmax()].item(), abs=5e-3
        )


def test_ratings_are_least_squares_raw_or_through_a_fitted_scale():
    contrast = WITH - WITHOUT
    ratings = (10 + 60 * contrast + np.random.default_rng(1).normal(0, 8, (3, 24))).round()
    raw = ct.fit(table(ratings), COUNTS, "delta-p")
    scaled = ct.fit(table(ratings), COUNTS, "delta-p", scale="fitted")
    for at, own in enumerate(ratings):
        errors, line = own - 100 * contrast, stats.linregress(100 * contrast, own)
        normal = stats.norm(0, np.sqrt((errors**2).mean()))
        fit = raw.participants[at].fits["delta-p"]
        assert fit.log_likelihood == pytest.approx(normal.logpdf(errors).sum())
        fitted = scaled.participants[at].fits["delta-p"].parameters
        assert (fitted["slope"], fitted["intercept"]) == pytest.approx((line.slope, line.intercept))
    means = ratings.mean(axis=0)
    assert raw["delta-p"].r == pytest.approx(stats.pearsonr(contrast, means).statistic)
    assert raw["delta-p"].rmse == pytest.approx(np.sqrt(((means - 100 * contrast) ** 2).mean()))


@pytest.mark.parametrize("per", ["person", "group"])
def test_several_parameters_are_fitted_within_their_bounds(per):
    design = 100 * np.column_stack([WITH, -WITHOUT])
    ratings = np.array([[0.8, 0.3], [1.2, 0.6], [0.5, -0.1]]) @ design.T
    ratings = (ratings + np.random.default_rng(2).normal(0, 4, ratings.shape)).clip(-100, 100)
    found = ct.fit(table(ratings), COUNTS, weighted, per=per, folds=0)
    for person, own in zip(found.participants, ratings, strict=True):
        target = own if per == "person" else ratings.mean(axis=0)
        fitted = person.fits["weighted"].parameters
        best = optimize.lsq_linear(design, target, (0, 1)).x
        assert [fitted["first"], fitted["second"]] == pytest.approx(best, abs=2e-3)
    penalty = 3 * np.log(72) if per == "group" else 3 * 3 * np.log(24)
    assert found["weighted"].bic == pytest.approx(penalty - 2 * found["weighted"].log_likelihood)


def test_a_parameter_that_is_set_or_kept_at_its_default_is_not_fitted():
    answers = table(100 * (WITH - WITHOUT)[None])
    one_set = ct.fit(answers, COUNTS, weighted, settings={"first": 1.0})
    assert one_set["weighted[first=1]"].parameters == {"second": 1, "sd": 1}
    assert list(ct.fit(answers, COUNTS, weighted, defaults=True)["weighted"].parameters) == ["sd"]


def test_cross_validation_predicts_each_answer_from_the_others():
    ratings = np.random.default_rng(3).normal(0, 30, (2, 12)).round()
    found = ct.fit(table(ratings), COUNTS, "delta-p", folds=12)
    for person, own in zip(found.participants, ratings, strict=True):
        rests = [np.delete(own, at) for at in range(12)]
        held_out = stats.norm.logpdf(own, np.mean(rests, axis=1), np.std(rests, axis=1)).sum()
        assert person.fits["random"].cross_validated == pytest.approx(held_out)


def test_a_strategy_that_samples_has_a_stable_likelihood_near_the_exact_one():
    @ct.strategy
    def noisy(problem):
        return np.log(shares(problem, 1) + 0.05) + problem.rng.gumbel(size=3)

    choices, chances = chosen(np.log(HITS + 0.05), 1), HITS + 0.05
    exact = -softmax_loss(np.log(chances), choices[0])
    first, again, other = (
        ct.fit(table(choices, "ABC"), CHOICES, noisy, response="lapse", seed=seed)["noisy"]
        for seed in (0, 0, 1)
    )
    assert first.log_likelihood == again.log_likelihood
    assert [first.log_likelihood, other.log_likelihood] == pytest.approx([exact] * 2, abs=1.5)


def test_a_fit_depends_neither_on_the_order_of_rows_nor_on_other_models_nor_on_storage(monkeypatch):
    answers = table(chosen(6 * HITS, 4), "ABC")
    order = np.lexsort((np.random.default_rng(0).random(120), answers["participant"]))
    alone = ct.fit(answers, CHOICES, hits)["hits"]
    monkeypatch.setattr(tallies, "_DENSE", 0)
    among = ct.fit({k: v[order] for k, v in answers.items()}, CHOICES, [wary, hits])["hits"]
    for name in ("log_likelihood", "bic", "cross_validated", "r"):
        assert getattr(among, name) == pytest.approx(getattr(alone, name))


def test_a_fit_gives_the_score_of_the_tournament_at_its_parameters():
    answers = table(chosen(6 * HITS, 3), "ABC")
    found = ct.fit(answers, CHOICES, "rescorla-wagner", scenario="confounder", trials=60)
    model = found["rescorla-wagner"]
    settings = {"rate": model.parameters["rate"]}
    played = ct.run("confounder", "rescorla-wagner", settings=settings, trials=60, jobs=0)
    assert model.score == played.leaderboard.standings[0].score


def test_a_models_parameters_are_those_of_the_people_whom_it_fits_best():
    choices = np.vstack([chosen(40 * HITS, 3), chosen(0 * HITS, 6)])
    found = ct.fit(table(choices, "ABC"), CHOICES, hits)
    own = [p.fits["hits"].parameters["beta"] for p in found.participants if p.best == "hits"]
    assert found["hits"].parameters["beta"] == np.median(own) > 20


def test_twins_and_strategies_that_decline_are_named():
    twin = ct.strategy(name="twin")(hits.function)
    found = ct.fit(table(chosen(30 * HITS, 2), "ABC"), CHOICES, [hits, twin, "positive-test"])
    assert list(found.declined) == ["positive-test"]
    assert "hits and twin predict the same" in found.notes[-1]
    assert (found["hits"].best_for, found["twin"].best_for) == (1, 1)


def test_ratings_on_another_scale_fit_as_they_do_on_the_usual_one():
    ratings = (90 * (WITH - WITHOUT) + np.random.default_rng(1).normal(0, 5, (2, 24))).round()
    usual = ct.fit(table(ratings), COUNTS, "delta-p")["delta-p"]
    small = ct.fit(table(ratings / 20), COUNTS, "delta-p", scale="-5..5")["delta-p"]
    assert small.rmse == pytest.approx(usual.rmse / 20)
    with pytest.raises(ct.InputError, match="may not end at 100"):
        ct.fit(table(ratings / 20), COUNTS, "delta-p")
    with pytest.raises(ct.InputError, match=r"row \d+: the rating .* not on the scale -5..5"):
        ct.fit(table(ratings), COUNTS, "delta-p", scale="-5..5")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"strategies": ()}, "name the strategies"),
        ({"response": "rating"}, "ask for a choice"),
        ({"response": "probit"}, "unknown response"),
        ({"scale": "0..10"}, "applies to ratings"),
        ({"folds": 1}, "folds must be"),
        ({"per": "trial"}, "--per"),
        ({"mixtures": ["delta-p"]}, "two strategies"),
        ({"mixtures": ["delta-p+positive-test"]}, "cannot be mixed"),
        ({"strategies": "positive-test"}, "declines these stimuli"),
        ({"strategies": lambda problem: 1 / 0}, "failed: ZeroDivisionError"),
    ],
)
def test_a_bad_request_is_named(options, cause):
    with pytest.raises(ct.InputError, match=cause):
        ct.fit(table(chosen(HITS, 2), "ABC"), CHOICES, **{"strategies": hits} | options)
