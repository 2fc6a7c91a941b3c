"""The cost of a decision by ``posterior`` on real networks, against one by ``bayesian``."""

import tempfile

from measuring import Row

from causaltourney import run
from oracles import example_network

QUESTIONS = {  # The target and the trials.
    "alarm": ("BP=NORMAL", 40),
    "win95pts": ("Problem1=No_Output", 20),
    "andes": ("SNode_151=false", 10),
    "link": ("D0_56_d_p=a", 2),
}


def beside_bayesian(path, target, trials):
    roster = ["posterior", "bayesian"]
    run(path, roster, target=target, trials=1, jobs=0)
    standings = run(path, roster, target=target, trials=trials, jobs=0).leaderboard
    ours, theirs = (standings[name].seconds_per_decision for name in roster)
    return Row(f"`posterior` on {path.stem}, per trial", ours, "`bayesian`", theirs, 0.1)


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return [
            beside_bayesian(example_network(name, folder), *question)
            for name, question in QUESTIONS.items()
        ]
