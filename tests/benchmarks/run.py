"""Print the table of benchmarks, and with --write put it in docs/performance.md.

Name topics to run only those: ``python tests/benchmarks/run.py runs networks``.
"""

import argparse
import importlib
import os
import re
import sys
from pathlib import Path

from measuring import ONE_THREAD

HERE = Path(__file__).parent
PAGE = HERE.parents[1] / "docs" / "performance.md"
HEAD = ["| Work | Ours | Baseline | Its cost | Ratio | Target |", "|:--|--:|:--|--:|--:|--:|"]


def digits(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def amount(value, unit):
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{digits(value)} {unit}"


def line(row):
    ratio = row.theirs / row.ours
    target = (
        ""
        if row.target is None
        else f"{digits(row.target)}×" + " missed" * (bool(ratio < row.target))
    )
    costs = amount(row.ours, row.unit), row.baseline, amount(row.theirs, row.unit)
    return f"| {' | '.join([row.work, *costs, f'{digits(ratio)}×', target])} |"


def main():
    os.environ.update(ONE_THREAD)
    # An install has its bytecode on disk, as the baselines' libraries do.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.path.append(str(HERE.parent))
    topics = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=", ".join(topics))
    parser.add_argument("--write", action="store_true", help="update the page; needs all topics")
    options = parser.parse_args()
    if options.write and options.topics:
        parser.error("--write needs all topics")
    lines = list(HEAD)
    print(*lines, sep="\n")
    for topic in options.topics or sorted(topics, key=lambda name: name != "runs"):
        rows = list(map(line, importlib.import_module(f"bench_{topic}").measure()))
        print(*rows, sep="\n", flush=True)
        lines += rows
    if options.write:
        table = "\n".join(lines) + "\n"
        text = re.sub(r"(?m)^\| Work \|.*\n(?:\|.*\n)*", lambda _: table, PAGE.read_text("utf-8"))
        PAGE.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
