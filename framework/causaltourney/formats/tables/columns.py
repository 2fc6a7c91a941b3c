"""From cells as they were written to a column of labels, and the doubts about it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from causaltourney.arrays import Bools, Floats
from causaltourney.formats.tables import spelling
from causaltourney.formats.tables.cells import RawTable, to_numpy
from causaltourney.formats.tables.numbers import measurements, read_numbers
from causaltourney.formats.tables.spelling import BLANK_WORDS, CODE, GAPS, fold, read_number, tidy
from causaltourney.formats.tables.table import MISSING, Column, Doubt, code_type

_FREE_TEXT = 20_000  # With more distinct words, a column is kept as it was written.
_SCALE = 12  # With more distinct numbers, a few words do not make a column one of labels.
_RARE = 0.2  # A word that is this much rarer than the numbers beside it may be a slip.
_TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_INITIALS = {word[0]: truth for word, truth in _TRUTHS.items()}
_MISSING, _LABEL = "missing (--missing {text})", "a label of its own (--labels {name})"


def read_column(raw: RawTable, at: int) -> Column:
    """One column of a raw table."""
    name, options = raw.names[at], raw.options
    if name in options.labels or (numbers := measurements(raw, name, raw.columns[at])) is None:
        return _ColumnReader(raw, at).column()
    for text in options.missing:
        numbers[numbers == read_number(fold(text)).get(options.decimal or ".")] = np.nan
    few = len(np.unique(numbers[:: 1 + len(numbers) // 4096])) <= 256
    return Column(name, numbers).encoded if few else Column(name, numbers)


class _ColumnReader:
    """Reads a column by its distinct texts. Texts with the same key are one label; "" is none."""

    def __init__(self, raw: RawTable, at: int) -> None:
        self._grid, self._at, self._name, self._options = raw, at, raw.names[at], raw.options
        found = pc.dictionary_encode(raw.columns[at].cast(pa.string()), "encode").chunks
        self._texts: list[str] = [text or "" for text in found[-1].dictionary.to_pylist()]
        self._codes = to_numpy(pa.chunked_array([block.indices for block in found]), np.int32)
        self._uses = np.bincount(self._codes)
        self._doubts: list[Doubt] = []

    def column(self) -> Column:
        written, options = self._texts, self._options
        if len(written) > _FREE_TEXT and self._name not in options.numbers:
            probe = [fold(t) for t in written[:: len(written) // 20] if not CODE.fullmatch(t)]
            if not any(read_number(key) or spelling.read_dates([key]) for key in probe):
                recoding = np.where(filled := [*map(bool, written)], np.cumsum(filled) - 1, MISSING)
                return Column(self._name, recoding[self._codes], tuple(filter(None, written)))
        self._texts = [tidy(text) for text in written]
        if self._name in options.labels:
            keys = ["" if tidy(text) in ("", *options.missing) else text for text in written]
            if len(set(map(tidy, keys))) < len(set(keys)):
                self._texts = written  # Only their spaces tell some apart.
            return self._labelled(keys, None)
        absent = {*spelling.BLANKS, *(fold(t) + end for t in options.missing for end in ("", ".0"))}
        return self._read(["" if (key := fold(text)) in absent else key for text in self._texts])

    def _read(self, keys: list[str]) -> Column:
        """The column as numbers, if enough of it is."""
        values, unsure = read_numbers(self._grid, self._name, keys)
        yes_or_no = set(keys) <= {"", "0", "1", *_TRUTHS, *_INITIALS, *BLANK_WORDS}
        truths = _TRUTHS | _INITIALS if yes_or_no else _TRUTHS
        meanings = np.array([truths.get(k, value) for k, value in zip(keys, values, strict=True)])
        if forced := self._name in self._options.numbers:
            values = meanings
        found = ~np.isnan(values)
        # Python writes None for a missing number. Beside a few doses without a 0, it is that dose.
        gaps = GAPS | {"none"} if forced or found.sum() > _SCALE or 0 in values else GAPS
        words = ~found & np.array([key not in gaps for key in keys])
        if not forced and 2 * sum(len(key) > 15 and key.isdecimal() for key in keys) > found.sum():
            return self._labelled(["" if key in gaps else key for key in keys], None)
        if forced or found.sum() > max(_SCALE, 4 * words.sum()):
            self._doubt(words, f"{_MISSING} or {_LABEL}", grave=True)
            words[:] = False
        elif found.any() and (self._uses[words] <= _RARE * self._uses[found].mean()).all():
            self._doubt(words, f"{_LABEL} or {_MISSING}")
        else:
            return self._words(keys, meanings, yes_or_no)
        self._doubt(unsure, "meant with a decimal point (--decimal .) or comma (--decimal ,)", True)
        keys = [key if kept else "" for key, kept in zip(keys, found | words, strict=True)]
        if forced or not self._doubt_ties(keys, meanings):
            for at in np.flatnonzero(found):
                marked = "," in keys[at] or ("." in keys[at] and values[at].is_integer())
                if forced or (marked and not spelling.UNIT.search(keys[at])):
                    keys[at] = self._texts[at] = spelling.write_cell(values[at])
        return self._labelled(keys, values)

    def _words(self, keys: list[str], meanings: Floats, yes_or_no: bool) -> Column:
        """The column as dates, if it has many, and otherwise as labels."""
        dated = [at for at, key in enumerate(keys) if key not in GAPS]
        if len(dated) > 4 * _SCALE and (days := spelling.read_dates([keys[at] for at in dated])):
            meanings[dated] = days
            return self._labelled(["" if key in GAPS else key for key in keys], meanings)
        if not yes_or_no:
            self._doubt(np.array([key in BLANK_WORDS for key in keys]), f"{_MISSING} or {_LABEL}")
        keys = ["" if key in BLANK_WORDS else key for key in keys]
        self._doubt_ties(keys, np.where(np.isin(meanings, (0, 1)), meanings, np.nan))
        if spelling.case_matters(self._texts):
            keys = [key and text for key, text in zip(keys, self._texts, strict=True)]
        return self._labelled(keys, None if any(keys) else meanings)

    def _doubt_ties(self, keys: list[str], meanings: Floats) -> bool:
        """Whether two labels stand for one number. They stay two, but may be meant as one."""
        seen: dict[float, int] = {}
        for at, meaning in enumerate(meanings.tolist()):
            if keys[at] and keys[first := seen.setdefault(meaning, at)] != keys[at]:
                same = f"the same as {self._texts[first]!r} (--numbers {{name}})"
                self._doubt(np.arange(len(keys)) == at, f"{_LABEL} or {same}")
                return True
        return False

    def _doubt(self, texts: Bools, readings: str, grave: bool = False) -> None:
        if texts.any():
            self._doubts.append(self._grid.doubt(self._at, texts[self._codes], readings, grave))

    def _labelled(self, keys: list[str], values: Floats | None) -> Column:
        """One label for all texts with a key: the commonest."""
        texts, chosen, merged = self._texts, dict[str, int](), list[str]()
        for at in np.argsort(-self._uses, kind="stable").tolist():
            if keys[at] and texts[first := chosen.setdefault(keys[at], at)] != texts[at]:
                merged.append(f"{texts[at]!r} is read as {texts[first]!r}")
        if merged:
            more = f", and {len(merged) - 1:,} more" if len(merged) > 1 else ""
            self._grid.notes.append(f"In {self._name}, {merged[0]}{more}.")
        order = [chosen[key] for key in sorted(chosen)]
        if values is not None:
            order = [order[at] for at in np.argsort(values[order], kind="stable")]
            values = values[order]
        places = {keys[at]: code for code, at in enumerate(order)}
        recoding = np.array([places.get(key, MISSING) for key in keys], code_type(len(order)))
        labels = tuple(texts[at] for at in order)
        return Column(self._name, recoding[self._codes], labels, values, tuple(self._doubts))
