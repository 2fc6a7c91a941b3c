"""Simulated studies of each design, whose effects are known. Run it to print how advice fares.

A design takes a generator and the size of the lever's effect. It returns the arguments of
``advise``, and the true difference between two values of the lever ``x``.
"""

import sys

import numpy as np

from causaltourney import Goal, advise

MEAN = Goal(maximize="y")


def logistic(odds):
    return 1 / (1 + np.exp(-odds))


def coin(rng, odds):
    return 1 * (rng.random(np.shape(odds)) < logistic(odds))


def question(z, x, y, target=MEAN, more=None, **options):
    table = {f"z{at}": column for at, column in enumerate(z)}
    arguments = {"table": table | {"x": x, "y": y} | (more or {}), "target": target, "levers": "x"}
    return arguments | {"before": list(table)} | options


def linear(effect):
    return lambda first, second: effect * (first - second)


def numeric_outcome(rng, effect, rows=800):
    z = rng.normal(size=(4, rows))
    x = coin(rng, 0.7 * z[0] - 0.5 * z[1] + 0.3 * (z[2] ** 2 - 1))
    noise = rng.standard_exponential(rows) * (1 + 0.5 * x) - (1 + 0.5 * x)
    y = z[0] + np.sin(2 * z[1]) + 0.4 * z[2] ** 2 + effect * x * (1 + z[0]) + noise
    return question(z, x, 50 + 10 * y), linear(10 * effect)


def dose(rng, effect, rows=1000):
    z = rng.normal(size=(3, rows))
    x = 0.5 * z[0] - 0.3 * z[1] + rng.normal(size=rows)
    y = z[0] + 0.3 * z[1] ** 2 + effect * (np.sin(x) + 0.3 * x * z[0]) + rng.normal(size=rows)
    return question(z, x, y), lambda first, second: effect * (np.sin(first) - np.sin(second))


def clusters(rng, effect, count=40):
    site = np.repeat(np.arange(count), rng.integers(5, 40, count))
    wealth, age = rng.normal(size=count), rng.normal(size=len(site))
    x = coin(rng, 0.7 * wealth)[site]
    y = (0.5 * wealth + 0.6 * rng.normal(size=count))[site] + 0.5 * age + rng.normal(size=len(x))
    options = {"more": {"site": site}, "cluster": "site"}
    return question([wealth[site], age], x, y + effect * x, **options), linear(effect)


def repeated_measures(rng, effect, count=100):
    """The clusters are not named, and the outcome is an event."""
    person = np.repeat(np.arange(count), 4)
    age = rng.integers(20, 80, count)
    x = coin(rng, (age - 50) / 25)[person]
    risk = (0.1 + (age - 20) / 300 + 0.45 * rng.integers(0, 2, count))[person]
    y = 1 * (rng.random(len(x)) < risk + effect / 4 * x)
    options = {"more": {"person": person}, "ignore": "person"}
    return question([age[person]], x, y, "y=1", **options), linear(effect / 4)


def weights(rng, effect, rows=3000):
    """A survey that favours those whom the lever helps most, by a trait that is no column."""
    z, trait = rng.normal(size=(2, rows)), rng.integers(0, 2, rows)
    x = coin(rng, 0.7 * z[0])
    y = z[0] + 0.5 * z[1] + trait + 2 * effect * x * trait + rng.normal(size=rows)
    chance = (0.1 + 0.3 * trait) * (1 + 0.5 * (z[1] > 0))
    kept = rng.random(rows) < chance
    options = {"more": {"w": 1 / chance[kept]}, "weight": "w"}
    return question(z[:, kept], x[kept], y[kept], **options), linear(effect)


def instrument(rng, effect, rows=1500):
    z, hidden = rng.normal(size=(2, rows))
    offer = coin(rng, 0.5 * z)
    complier = np.abs(hidden) < 0.45
    x = np.where(complier, offer, hidden > 0)
    y = 0.7 * z + hidden + effect * x * np.where(complier, 1, 3) + rng.normal(size=rows)
    return question([z], x, y, more={"offer": offer}, instrument="offer"), linear(effect)


def missing_covariates(rng, effect, rows=600):
    """A number and a label go missing, depending on the lever and the outcome."""
    z = rng.normal(size=(2, rows))
    group = np.digitize(0.5 * z[1] + rng.normal(size=rows), [-0.5, 0.5])
    x = coin(rng, 0.8 * z[0] + 0.4 * z[1] + 0.7 * (group == 1) - 0.3)
    y = z[0] + 0.5 * z[1] + (group == 1) + effect * x + rng.normal(size=rows)
    number = np.where(coin(rng, -1 + 0.5 * x - 0.3 * y), np.nan, z[0])
    label = np.where(coin(rng, z[1] - 1), None, np.array(["low", "mid", "top"])[group])
    return question([number, z[1], label], x, y), linear(effect)


def poor_overlap(rng, effect, rows=1500):
    z = rng.normal(size=(3, rows))
    x = coin(rng, 2.5 * z[0] + z[1])
    y = z[0] + 0.5 * np.abs(z[1]) + 0.5 * z[2] + effect * x + rng.normal(size=rows)
    return question(z, x, y), linear(effect)


def the_treated(rng, effect, rows=1500):
    z = rng.normal(size=(2, rows))
    sick = 1 * (z[0] > 0)
    x = 1 * (rng.random(rows) < 0.05 + 0.3 * sick)
    y = z[0] + z[1] + effect * x * sick + rng.normal(size=rows)
    return question(z, x, y, among="x=1"), linear(effect * 0.35 / 0.4)


def randomized(rng, effect, rows=120):
    z = rng.normal(size=(3, rows))
    x = rng.integers(0, 2, rows)
    y = 2 * z[0] + z[1] + effect * x + rng.normal(size=rows)
    return question(z, x, y, randomized="x"), linear(effect)


DESIGNS = [
    numeric_outcome,
    dose,
    clusters,
    repeated_measures,
    weights,
    instrument,
    missing_covariates,
    poor_overlap,
    the_treated,
    randomized,
]


def calibration(design, studies, seed=0):
    """The share of contrasts' intervals that hold the truth; the same where rows overlap; and the
    share of as many studies without any effect in which something is recommended."""
    rng, hits, overlapping, recommended = np.random.default_rng(seed), [], [], []

    def held(contrasts, truth):
        values = [(float(c.action[2:]), float(c.versus[2:])) for c in contrasts]
        return [c.low <= truth(*pair) <= c.high for c, pair in zip(contrasts, values, strict=True)]

    for _ in range(studies):
        arguments, truth = design(rng, 0.5)
        advice = advise(**arguments, trials=0)
        hits += held(advice.contrasts, truth)
        overlapping += held(advice.overlap.contrasts, truth) if advice.overlap else []
        recommended.append(advise(**design(rng, 0)[0], trials=0).recommendation is not None)
    return np.mean(hits), np.mean(overlapping or np.nan), np.mean(recommended)


if __name__ == "__main__":
    count, *names = sys.argv[1:] or [500]
    for one in (design for design in DESIGNS if not names or design.__name__ in names):
        print(one.__name__, *(f"{share:.1%}" for share in calibration(one, int(count), seed=1)))
