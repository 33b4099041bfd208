"""Data frames and Parquet files as tables of text, so that they read as a CSV file would."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyident.data.frames import as_counts, is_crosstab, is_pandas
from pyident.io.read import arrow
from pyident.io.read.cells import NULL
from pyident.io.read.columns import Column
from pyident.io.read.lines import Lines, Rows
from pyident.io.read.request import Request, no_data
from pyident.io.read.table import Table
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.words import quote


def of_frame(frame: Any, request: Request) -> Table:
    """A frame or series of pandas, Polars, Arrow or any library that can export to Arrow."""
    if is_pandas(frame):
        return _as_table(_pandas_columns(frame, request), request)
    if not (hasattr(frame, "__arrow_c_stream__") or hasattr(frame, "__arrow_c_array__")):
        advice = "collect() it" if hasattr(frame, "collect") else "pass it to Draws, Run or Corpus"
        raise InputError(f"a {type(frame).__name__} is neither a path nor a data frame: {advice}")
    values = pa.chunked_array([frame] if isinstance(frame, pa.Array) else frame)
    if not pa.types.is_struct(values.type):
        return _as_table([(getattr(frame, "name", ""), values)], request)
    return _as_table(list(zip(values.type.names, values.flatten(), strict=True)), request)


def of_parquet(raw: bytes, request: Request) -> Table:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(arrow.owned(raw))
        _require_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"this Parquet file cannot be read: {error}") from None
    # pandas stores an index without a name under one of its own, after the columns.
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    columns = sorted(
        zip(table.column_names, table.columns, strict=True), key=lambda c: c[0] not in index
    )
    columns = [("" if name == "__index_level_0__" else name, c) for name, c in columns]
    if index and isinstance(span := index[0], dict) and span["name"]:  # a range is not stored
        values = span["start"] + span["step"] * np.arange(len(table))
        columns.insert(0, (str(span["name"]), arrow.of_integers(values)))
    return _as_table(columns, request)


def _require_size(rows: int, columns: int) -> None:
    limits.require(rows * columns, limits.CELLS, "cells in a table")


def _pandas_columns(frame: Any, request: Request) -> list[tuple[str, Any]]:
    """The columns, after the levels of the index, unless that only numbers the rows."""
    index, columns = frame.index, []
    levels = map(index.get_level_values, range(index.nlevels))
    if frame.ndim == 1 and _holds_counts(frame, request):
        columns = [(str(level.name or "value"), level) for level in levels]
        frame = frame.rename("count")
    elif any(index.names) or index.dtype.kind not in "iu":
        unnamed = "time" if index.dtype.kind == "M" else ""
        columns = [(str(level.name or unnamed), level) for level in levels]
    if frame.ndim == 1:
        columns.append(("" if frame.name is None else str(frame.name), frame))
    else:
        if is_crosstab(frame) and index.nlevels == frame.columns.nlevels == 1:
            columns = [(f"{index.name}/{frame.columns.name}", index)]
        columns += [(str(name), values) for name, values in frame.items()]
    return [(name, _from_pandas(values)) for name, values in columns]


def _holds_counts(series: Any, request: Request) -> bool:
    if request.kind or request.needs_table or series.name not in (None, "count"):
        return request.kind == "counts"
    try:
        return as_counts(series) is not series
    except InputError:
        raise InputError(
            "this Series could hold counts or observations:"
            " pass --as counts, or reset_index(drop=True)"
        ) from None


def _from_pandas(values: Any) -> Any:
    try:
        found = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # as with numbers and text in one column
        found = None
    if found is None or isinstance(
        getattr(found.type, "value_type", found.type), pa.BaseExtensionType
    ):
        found = pa.array(list(map(str, values)), mask=np.asarray(values.isna()))
    return found


def _as_table(columns: list[tuple[str, Any]], request: Request) -> Table:
    if not columns or not (height := len(columns[0][1])):
        raise no_data()
    _require_size(height, len(columns))
    numbers = np.arange(1, height + 1, dtype=np.int64)
    found = [
        Column(
            Lines(numbers, texts, "spaces"),
            position,
            name.strip(),
            pa.types.is_boolean(values.type),
        )
        for position, (name, values) in enumerate(columns, 1)
        if (texts := _as_texts(values)) is not None
    ]
    plain = {column.position for column in found}
    for position, (name, _) in enumerate(columns, 1):
        if position not in plain and (not request.columns or not found or request.asks_for([name])):
            raise InputError(
                f"column {position}, {quote(name)}, holds lists or the like: pass it to Corpus or"
                " Run, or pick another with --column"
            )
    header = Rows(np.zeros(1, np.int64), [tuple(column.name for column in found)])
    return Table(found, header if any(header.items[0]) else None)


def _as_texts(values: Any) -> arrow.Texts | None:
    """The values as text, or None if they are lists, bytes or the like."""
    try:
        if pa.types.is_dictionary(values.type):
            values = values.cast(pa.dictionary(values.type.index_type, pa.large_string()))
        texts = values.cast(pa.large_string())
    except pa.ArrowException:
        return None
    if pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        # A fourth place says that the point does not mark thousands.
        texts = pc.replace_substring_regex(texts, r"(\.\d{3})$", r"\10")
    return texts.fill_null(arrow.of_text(NULL))
