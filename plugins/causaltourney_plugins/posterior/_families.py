"""A variable with its parents: editing the family, and the chances that it gives to rows."""

from causaltourney.arrays import Floats, Ints
from causaltourney.kernels.counting import encode

from ._routines import routine
from ._state import CHANCE, MARKS, MAX_TABLE, SPARED, STACK, Codes, States, Struct, Structs
from .priors import NOISY_OR

OWN_STATE = -1


@routine
def slot_of(node: Struct, variable: int) -> int:
    """A parent's position in the family, or zero."""
    for slot in range(1, node.length):
        if node.members[slot] == variable:
            return slot
    return 0


@routine
def append(node: Struct, member: Struct, weight: float) -> None:
    """Add the variable of the node ``member`` to the family."""
    slot = node.length
    node.members[slot], node.sizes[slot] = member.members[0], member.sizes[0]
    node.weights[slot], node.length = weight, slot + 1


@routine
def copy_family(source: Struct, to: Struct) -> None:
    """Give ``to`` the members of ``source``."""
    to.length = source.length
    for slot in range(source.length):
        to.members[slot], to.sizes[slot] = source.members[slot], source.sizes[slot]


@routine
def table_cells(node: Struct) -> int:
    """The cells of the family's full table, or zero if they are too many."""
    cells = 1
    for slot in range(node.length):
        cells *= node.sizes[slot]
        if cells > MAX_TABLE:
            return 0
    return cells


@routine
def descends(nodes: Structs, lists: Ints, variable: int, ancestor: int) -> bool:
    """Whether a directed path of one or more edges leads from ``ancestor`` to ``variable``."""
    lists[STACK, 0], found, done, result = variable, 1, 0, False
    while done < found and not result:
        node = nodes[lists[STACK, done]]
        done += 1
        for slot in range(1, node.length):
            parent = node.members[slot]
            result = result or parent == ancestor
            if not lists[MARKS, parent]:
                lists[MARKS, parent], lists[STACK, found] = 1, parent
                found += 1
    for at in range(found):
        lists[MARKS, lists[STACK, at]] = 0
    return result


@routine
def encode_parents(node: Struct, states: States, codes: Codes) -> None:
    """Put into ``codes`` the number of each row's configuration of parents."""
    for row in range(len(codes)):
        codes[row] = 0
    for slot in range(1, node.length):
        encode(codes, states[node.members[slot]], node.sizes[slot])


@routine
def chances(
    node: Struct, states: States, rows: int, state: int, work: Floats, codes: Codes
) -> None:
    """Put into CHANCE each row's chance of ``state``, which may be its ``OWN_STATE``."""
    child, size = node.members[0], node.sizes[0]
    if node.kind != NOISY_OR:
        encode_parents(node, states, codes[:rows])
        for row in range(rows):
            own = states[child, row] if state < 0 else state
            work[CHANCE, row] = node.table[codes[row] * size + own]
        return
    for row in range(rows):
        work[CHANCE, row], work[SPARED, row] = 1 - node.weights[0], 1.0
    for slot in range(1, node.length):
        parent, fails = node.members[slot], 1 - abs(node.weights[slot])
        into = CHANCE if node.weights[slot] > 0 else SPARED
        for row in range(rows):
            work[into, row] *= fails if states[parent, row] else 1.0
    for row in range(rows):
        on = (1 - work[CHANCE, row]) * work[SPARED, row]
        work[CHANCE, row] = on if (states[child, row] if state < 0 else state) else 1 - on
