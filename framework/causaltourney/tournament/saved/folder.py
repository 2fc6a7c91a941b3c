"""The files of a saved run. Each is replaced whole, or not at all."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from causaltourney.errors import InputError
from causaltourney.tournament.description import CellNote
from causaltourney.tournament.outcomes import Played
from causaltourney.tournament.saved import blocks
from causaltourney.tournament.saved.manifest import NAME, Manifest

_LOCK = ".lock"
_UNFINISHED = ".unfinished"


@dataclass(frozen=True)
class Folder:
    """A block's file in ``trials`` is written last, and says what the block holds."""

    path: Path

    @contextlib.contextmanager
    def claimed(self, resume: bool) -> Iterator[Manifest | None]:
        """Hold the folder for writing, and give the manifest of the run that it has, if any."""
        self._existing(resume)
        lock = FileLock(self.path / _LOCK, blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise InputError(f"{self.path} is being written by another run") from None
        except OSError as error:
            raise InputError(f"{self.path} cannot be written: {error.strerror}") from None
        try:
            yield self._existing(resume)
        finally:
            lock.release()

    def write_manifest(self, manifest: Manifest) -> None:
        """Save the manifest, and the cells' parameters as a table."""
        self._write(self.path / NAME, manifest.to_json())
        cells = manifest.description.cells
        table = {"cell": list(range(len(cells))), "scenario": [cell.scenario for cell in cells]}
        for name in dict.fromkeys(name for cell in cells for name in cell.params):
            table[f"param_{name}" if name in table else name] = _parameter(cells, name)
        self._write(self.path / "cells.parquet", _parquet(pa.table(table)))

    def write_block(self, cell: int, block: int, scenario: str, played: Played) -> None:
        """Save a block, in place of a smaller version of it."""
        trials, diagnostics = self._files(cell, block)
        self._write(diagnostics, _parquet(blocks.diagnostics_table(played, cell)))
        self._write(trials, _parquet(blocks.trials_table(played, cell, scenario)))

    def contents(self, cell: int, block: int) -> blocks.Contents:
        """What a block holds."""
        trials, _ = self._files(cell, block)
        if not trials.exists():
            return blocks.Contents({})
        with _reading(trials):
            return blocks.contents(pq.read_schema(trials))

    def read_block(self, cell: int, block: int, whole: bool = True) -> Played:
        """A saved block. Unless it is read ``whole``, only diagnostics that are numbers come."""
        trials, diagnostics = self._files(cell, block)
        with _reading(trials), pq.ParquetFile(trials) as one, pq.ParquetFile(diagnostics) as other:
            extra = other.read(None if whole else blocks.NUMERIC, use_threads=False)
            return blocks.played_from(one.read(use_threads=False), extra)

    def _existing(self, resume: bool) -> Manifest | None:
        if not self.path.exists():
            return None
        if not self.path.is_dir():
            raise InputError(f"{self.path} is a file, not a folder")
        if {entry.name for entry in self.path.iterdir()} <= {_LOCK, _UNFINISHED}:
            return None
        if not (self.path / NAME).exists():
            raise InputError(f"{self.path} holds other files; choose a new or empty folder")
        manifest = Manifest.read(self.path)
        if not resume:
            raise InputError(f"{self.path} holds a run; add --resume, or choose another folder")
        return manifest

    def _files(self, cell: int, block: int) -> tuple[Path, Path]:
        name = f"cell{cell:04}-block{block:06}.parquet"
        return self.path / "trials" / name, self.path / "diagnostics" / name

    def _write(self, path: Path, content: bytes) -> None:
        unfinished = self.path / _UNFINISHED
        try:
            path.parent.mkdir(exist_ok=True)
            with unfinished.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(path)
        except OSError as error:
            unfinished.unlink(missing_ok=True)
            advice = "what was saved is intact, and --resume finishes the run"
            raise InputError(f"{path} cannot be written: {error.strerror}; {advice}") from None


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError, pa.ArrowException, KeyError, TypeError, ValueError:
        advice = "delete it and run again with --resume"
        raise InputError(f"{path} or its diagnostics are damaged; {advice}") from None


def _parameter(cells: tuple[CellNote, ...], name: str) -> list[object]:
    """One parameter of every cell; as text if scenarios disagree on its type."""
    values = [cell.params.get(name) for cell in cells]
    mixed = len({type(value) for value in values if value is not None}) > 1
    return [str(value) if mixed and value is not None else value for value in values]


def _parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink)
    return bytes(sink.getvalue())
