"""Advice on real and on long tables, beside DoubleML; and how its time and memory grow."""

import sys
import tempfile
import time
import warnings
from pathlib import Path

from measuring import Row, cli, cpu_seconds, python

CONFOUNDERS = [f"z{index}" for index in range(18)]
QUESTION = ("--target", "y=1", "--lever", "x", "--before", ",".join(CONFOUNDERS[:6]))
NHEFS = "sex race age education smokeintensity smokeyrs exercise active wt71".split()  # noqa: SIM905


def million(kind, rng):
    """Twenty columns: six confounders, twelve idle ones, a lever and a target."""
    import numpy as np

    z = rng.standard_normal((18, 10**6), np.float32).round(4)
    odds = (z[:6] if kind == "numeric" else np.sign(z[:6])).sum(axis=0) / 2
    x = rng.logistic(size=10**6) < odds
    y = rng.logistic(size=10**6) < odds + 0.3 * x
    columns = z if kind == "numeric" else 1 * (z > 0)
    return dict(zip(CONFOUNDERS, columns, strict=True)) | {"x": 1 * x, "y": 1 * y}


def write(path, kind, millions):
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv

    rng = np.random.default_rng(0)
    with open(path, "wb") as file:
        for part in range(int(millions)):
            options = pyarrow.csv.WriteOptions(include_header=not part)
            pyarrow.csv.write_csv(pa.table(million(kind, rng)), file, options)


def double_ml(frame, outcome, lever, before, overlap):
    """AIPW by regressions with quadratic terms, at the library's default of five folds.

    With ``overlap``, it also answers for the rows whose propensity is from 0.1 to 0.9.
    """
    import numpy as np
    import pandas as pd
    from doubleml import DoubleMLData, DoubleMLIRM
    from sklearn.linear_model import LinearRegression, LogisticRegression

    scales = [n for n in before if frame[n].dtype.kind in "fi" and frame[n][:999].nunique() > 6]
    labels = [name for name in before if name not in scales]
    z = frame[scales].to_numpy(float)
    z = (z - z.mean(axis=0)) / z.std(axis=0)
    dummies = [pd.get_dummies(frame[name], drop_first=True) for name in labels]
    features = np.hstack([z, z**2, *dummies], dtype=float)
    logistic = LogisticRegression(solver="newton-cholesky")
    model = logistic if frame[outcome].nunique() == 2 else LinearRegression()
    np.random.seed(0)

    def fit(rows):
        y, x = (frame[name].to_numpy()[rows] for name in (outcome, lever))
        with warnings.catch_warnings(action="ignore"):
            return DoubleMLIRM(
                DoubleMLData.from_arrays(features[rows], y, x), model, logistic
            ).fit()

    whole = fit(slice(None))
    if overlap:
        fit(np.abs(whole.predictions["ml_m"].ravel() - 0.5) <= 0.4).confint()
    return whole.confint().to_numpy()[0]


def beside_double_ml(name, frame, outcome, lever, before):
    """Both go from a data frame to the effect and its interval, and where overlap is poor to a
    second one."""
    from causaltourney import Goal, advise

    frame, found = frame[[*before, lever, outcome]], {}

    def ours():
        options = {"before": before, "baseline": f"{lever}=0", "trials": 0}
        found["ours"] = advise(frame, Goal(maximize=outcome), lever, **options)

    def theirs():
        found["theirs"] = double_ml(frame, outcome, lever, before, found["ours"].overlap)

    def seconds(work):
        if len(frame) < 10**5:
            return cpu_seconds(work, 5)
        start = time.process_time()
        work()
        return time.process_time() - start

    row = Row(f"advise, {name}", seconds(ours), "DoubleML", seconds(theirs), 3)
    assert found["theirs"][0] < found["ours"].contrasts[0].difference < found["theirs"][1], found
    return row


def studies():
    import numpy as np
    import pandas as pd
    from causaldata import nhefs_complete

    import oracles

    nhefs = nhefs_complete.load_pandas().data.astype({"qsmk": int})
    yield "NHEFS", nhefs, "wt82_71", "qsmk", NHEFS
    if (path := oracles.SHARED / "tables" / "rhc.csv.gz").exists():
        rhc = pd.read_csv(path).dropna(axis=1)
        yield "rhc", rhc.assign(rhc=1 * (rhc.rhc == "Yes")), "death_d30", "rhc", [*rhc][:-2]
    long = pd.DataFrame(million("numeric", np.random.default_rng(1)))
    yield "a million rows by 20", long, "y", "x", CONFOUNDERS


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:

        def advised(kind, millions):
            path = Path(folder, f"{kind}{millions}.csv")
            python(__file__, "write", path, kind, millions)
            if millions == 1:
                cli("advise", path, *QUESTION)  # It may have to compile.
            return cli("advise", path, *QUESTION)

        binary, numeric, longer = advised("binary", 1), advised("numeric", 1), advised("binary", 10)
    work = "The command advise, a million rows by 20 numeric columns"
    tenfold = ("The command advise, ten million binary rows", "ten times a million rows")
    return [
        *(beside_double_ml(*study) for study in studies()),
        Row(work, numeric.cpu, "the goal", 8.0, 1),
        Row(work, numeric.memory, "the goal", 1000, 1, "MB"),
        Row(tenfold[0], longer.cpu, tenfold[1], 10 * binary.cpu, 0.9),
        Row(tenfold[0], longer.memory, tenfold[1], 10 * binary.memory, 0.9, "MB"),
    ]


if __name__ == "__main__":
    write(*sys.argv[2:])
