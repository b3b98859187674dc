"""Data frames of every kind, to and from Arrow. No library is imported until a frame needs it."""

import os
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal, NamedTuple, cast, get_args

from ._errors import DataError, UsageError
from ._native import Table

Frame = Any
"""A frame of pandas, polars, pyarrow or DuckDB, or a dict of lists."""

Kind = Literal["pandas", "polars", "pyarrow", "duckdb", "dict"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Path = str | os.PathLike[str]


class Tables(NamedTuple):
    """What the library reads."""

    contests: Table | None = None
    players: Table | None = None
    judges: Table | None = None


def _library(data: object) -> str | None:
    """Return the data frame library that an object's class, or one of its bases, is from."""
    homes = (base.__module__.partition(".")[0].lstrip("_") for base in type(data).__mro__)
    return next((home for home in homes if home in KINDS), None)


def kind_of(data: object, chosen: Kind | None = None) -> Kind:
    """Return the kind of frame for results: the chosen one, that of the data, or else the first installed."""
    if chosen is not None and chosen not in KINDS:
        raise UsageError(f"`frames` cannot be {chosen!r}\nhelp: choose one of {', '.join(KINDS)}")
    kind = chosen or ("dict" if isinstance(data, Mapping) else _library(data))
    return cast("Kind", kind or next(name for name in KINDS if find_spec(name)))


def _column(values: Any) -> Any:
    import pyarrow as pa

    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Arrow has no mixed column, such as ids that are partly numbers. As text it reads like a file's.
        texts = (None if value is None or repr(value) in ("nan", "<NA>", "NaT") else str(value) for value in values)
        return pa.array(texts, pa.string())


def _of_columns(columns: list[tuple[Any, Any]]) -> Any:
    import pyarrow as pa

    return pa.table([_column(values) for _, values in columns], [str(name) for name, _ in columns])


def _with_named_bins(values: Any) -> Any:
    """Return a pandas column, with any categories that `cut` made as text."""
    categories = getattr(values.dtype, "categories", None)
    return values.array.rename_categories(str) if getattr(categories, "inferred_type", "") == "interval" else values


def _of_pandas(frame: Any, square: bool) -> Any:
    if frame.ndim != 2:
        raise TypeError("a Series is one column")
    index, columns = frame.index, list(frame.items())
    # An unnamed index of integers only numbers the rows. Any other holds ids.
    numbered = index.names == [None] and index.dtype.kind in "iu"
    if not numbered or (square and len(index) == len(columns)):
        levels = [(name or "", index.get_level_values(k)) for k, name in enumerate(index.names)]
        columns = [level for level in levels if level[0] not in frame.columns or square] + columns
    return _of_columns([(name, _with_named_bins(values)) for name, values in columns])


def _of_polars(frame: Any) -> Any:
    import polars as pl

    frame = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    changed = []
    for name, kind in frame.schema.items():
        if kind == pl.Categorical:
            # Polars sorts it by its text, but exports its categories in order of first use.
            text = frame[name].cast(pl.String)
            changed.append(text.cast(pl.Enum(text.drop_nulls().unique().sort())))
        elif kind.is_nested():
            # No model can use it, and it may hold the types below.
            changed.append(pl.repeat(None, len(frame), dtype=pl.List(pl.Int8), eager=True).alias(name))
        elif kind == pl.Null or (kind.is_integer() and "128" in str(kind)):
            # Polars exports these in forms that are not Arrow's.
            changed.append(frame[name].cast(pl.String))
    return frame.with_columns(changed) if changed else frame


def _of_square(wins: Any) -> Any:
    import numpy as np

    matrix = np.asarray(wins, dtype=float)
    if matrix.ndim != 2 or len(matrix) != len(matrix.T):
        raise TypeError(f"its shape, {matrix.shape}, is not square")
    return _of_columns([("", np.arange(len(matrix))), *enumerate(matrix.T)])


def is_array(data: object) -> bool:
    """Say whether data are bare rows of numbers, which can only be a matrix of wins."""
    return isinstance(data, list | tuple) or type(data).__module__ == "numpy"


def _table(data: Any, role: int, square: bool = False) -> Table | None:
    if data is None:
        return None
    if isinstance(data, str | os.PathLike):
        return Table.of_path(data)
    try:
        if isinstance(data, Mapping):
            data = _of_columns(list(data.items()))
        elif is_array(data):
            data = _of_square(data)
        elif _library(data) == "pandas":
            data = _of_pandas(data, square)
        elif _library(data) == "polars":
            data = _of_polars(data)
        stream = data.__arrow_c_stream__
    except (AttributeError, TypeError, ValueError) as error:
        raise DataError(
            f"cannot read `{Tables._fields[role]}` as a table: {error}\n"
            "help: pass a data frame, a dict of equally long lists, a square matrix or a path"
        ) from error
    return Table.of_stream(stream(), role)


def read(contests: object, players: object, judges: object, options: Mapping[str, object]) -> Tables:
    """Hand some tables to the library."""
    return Tables(_table(contests, 0, bool(options.get("matrix"))), _table(players, 1), _table(judges, 2))


def arrow(table: object) -> Any:
    """Return one of the library's tables as pyarrow's, which pickles."""
    return import_module("pyarrow").table(table)


def frame(table: object, kind: Kind) -> Frame:
    """Return one of the library's tables as a frame of some kind."""
    rows = arrow(table)
    match kind:
        case "pandas":
            return rows.to_pandas(use_threads=False)
        case "polars" | "duckdb":
            return import_module(kind).from_arrow(rows)
        case "pyarrow":
            return rows
        case "dict":
            return rows.to_pydict()
