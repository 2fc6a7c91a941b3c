"""How strongly each variable goes with one of them."""

import math

import numpy as np

from causaltourney.arrays import Array, Floats, Ints

from ._routines import entry


@entry
def associations(columns: Array, counts: Ints, sizes: Ints, variable: int) -> Floats:
    """From 0 to 1, like a correlation, in the rows (variables, rows) that have both values.

    It is the root of the share of the variable's entropy that another explains beyond chance.
    """
    links, states = np.empty(len(sizes)), sizes[variable]
    for other in range(len(sizes)):
        # The last row and column take the missing values, and then the margins.
        table, size = np.zeros((sizes[other] + 1, states + 1)), sizes[other]
        for row in range(len(counts)):
            table[columns[other, row], columns[variable, row]] += counts[row]
        for one in range(size + 1):
            table[one, states] = 0.0
        for own in range(states):
            table[size, own] = 0.0
            for one in range(size):
                table[one, states] += table[one, own]
                table[size, own] += table[one, own]
            table[size, states] += table[size, own]
        total, explained, entropy, rows, seen = table[size, states], 0.0, 1e-9, -1, -1
        for one in range(size):
            rows += table[one, states] > 0
        for own in range(states):
            if table[size, own]:
                seen += 1
                entropy += table[size, own] * math.log(total / table[size, own])
            for one in range(size):
                if table[one, own]:
                    expected = table[one, states] * table[size, own] / total
                    explained += table[one, own] * math.log(table[one, own] / expected)
        links[other] = math.sqrt(max(explained - rows * seen / 4, 0.0) / entropy)
    return links
