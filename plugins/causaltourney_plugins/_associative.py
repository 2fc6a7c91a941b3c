"""The compiled loop of Rescorla–Wagner learning."""

import numpy as np

from causaltourney.arrays import Bools, Columns, Floats
from causaltourney.kernels.compiling import kernel


@kernel
def associate(columns: Columns, real: Bools, cues: Bools, reinforced: Bools, rate: float) -> Floats:
    """The strength of each state of each variable, after the ``real`` rows.

    ``cues`` marks the states that are cues, and has the axes of the result: (trials, variables,
    states). ``real`` and ``reinforced`` have axes (trials, rows).
    """
    trials, variables, rows = columns.shape
    strengths = np.zeros(cues.shape)
    for trial in range(trials):
        context, own, is_cue = 0.0, strengths[trial], cues[trial]
        for row in range(rows):
            if not real[trial, row]:
                continue
            predicted, present = context, 1
            for variable in range(variables):
                state = columns[trial, variable, row]
                predicted += own[variable, state]
                present += is_cue[variable, state]
            change = min(rate, 1 / present) * (reinforced[trial, row] - predicted)
            context += change
            for variable in range(variables):
                state = columns[trial, variable, row]
                own[variable, state] += is_cue[variable, state] * change
    return strengths
