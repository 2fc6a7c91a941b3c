"""Tables whose columns have types already: data frames, and Stata and SPSS files."""

import io
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from causaltourney.errors import InputError
from causaltourney.formats.tables.cells import RawTable
from causaltourney.formats.tables.spelling import write_cell


def read_frame(source: str, frame: Any) -> RawTable:
    """The cells of a pandas, Polars or Arrow frame, or of a mapping from names to columns."""
    if hasattr(frame, "items"):
        names = [str(name) for name, _ in frame.items()]
        table = pa.Table.from_arrays([_array(column) for _, column in frame.items()], names)
    elif hasattr(frame, "__arrow_c_stream__"):
        table = pa.RecordBatchReader.from_stream(frame).read_all()
    else:
        raise InputError(f"expected a path, a data frame or a dict, not {type(frame).__name__}")
    nested = [field.name for field in table.schema if pa.types.is_nested(field.type)]
    if not (table := table.drop_columns(nested)).num_columns:
        raise InputError("there are no columns of numbers or labels")
    notes = [f"Columns of lists or records are left out: {', '.join(nested)}."] if nested else []
    rows = np.arange(len(table)) + 1
    return RawTable(source, table.column_names, table.columns, rows, notes, written=False)


def read_labelled(source: str, content: bytes, spss: bool, encoding: str | None) -> RawTable:
    """The cells of a Stata or SPSS file, with value labels in place of their codes."""
    try:
        import pyreadstat
    except ImportError:
        raise InputError('for Stata and SPSS, in a clone: pip install ".[readstat]"') from None
    try:
        read = pyreadstat.read_sav if spss else pyreadstat.read_dta
        columns, about = read(io.BytesIO(content), encoding=encoding, output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"cannot be read as {'SPSS' if spss else 'Stata'}: {error}") from None
    frame: dict[str, Any] = dict(columns)
    for name, cells in columns.items():
        labels = about.variable_value_labels.get(name, {})
        if labels.keys() & set(cells):
            uses = Counter(labels.values())
            labels = {c: t if uses[t] == 1 else f"{t} ({write_cell(c)})" for c, t in labels.items()}
            frame[name] = [labels.get(cell) or write_cell(cell) for cell in cells]
        elif about.readstat_variable_types[name] == "float" and _array(cells).type == "double":
            frame[name] = np.array(cells, np.float32)
    return read_frame(source, frame)


def _array(column: Any) -> Any:
    """A column of mixed types, or of pandas' own, is read as the text it would be saved as."""
    with suppress(pa.ArrowException, OverflowError):
        array = pa.array(column, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.ExtensionType):
            return array
    return pa.array([write_cell(cell) for cell in column])
