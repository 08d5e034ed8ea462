"""Labelled rows from the files that ingest reads."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from moodvane.errors import MoodvaneError
from moodvane.ingest.names import MissingColumnError, best_fits, listed, lookup
from moodvane.ingest.options import ReadOptions
from moodvane.ingest.tables import find_label_column, find_text_column, read_table
from moodvane.learning.label_names import NO, YES, label_of
from moodvane.text.prepare import prepare

_SPLITS = {"": "train", "training": "train", "val": "dev", "valid": "dev", "validation": "dev", "testing": "test"}
_RATING_COLUMNS = ("rating", "stars", "star", "评分", "星级")


@dataclass(frozen=True)
class LabelOptions:
    text_column: str | None = None
    label_columns: tuple[str, ...] = ()  # one column of labels, or a 0/1 column per label
    encoding: str | None = None
    multi_label: bool = False  # 0/1 columns come before a label column, and a cell may list several labels
    labels_optional: bool = False  # a teacher will label what has none


@dataclass
class Labelled:
    where: str
    rows: pd.DataFrame  # text (normalised), language, split, file, row
    # Row by row, either one column of labels ("" for none), or a float column per label (NaN for not known).
    labels: pd.DataFrame
    left_out: Counter[str] = field(default_factory=Counter)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_multi_label(self) -> bool:
        return self.labels.shape[1] > 1

    @property
    def has_label(self) -> np.ndarray:
        return (self.labels.notna() & (self.labels != "")).any(axis=1).to_numpy()

    def where_true(self, keep: np.ndarray | pd.Series, reason: str | None = None) -> "Labelled":
        """The rows to keep; with a `reason`, the others are counted under it."""
        keep = np.asarray(keep, bool)
        rows, labels = (frame[keep].reset_index(drop=True) for frame in (self.rows, self.labels))
        dropped = Counter({reason: int((~keep).sum())} if reason else {})
        return replace(self, rows=rows, labels=labels, left_out=self.left_out + dropped)


def read_labelled(locations: Sequence[str], options: LabelOptions) -> Labelled:
    parts = [_read_file(location, options) for location in locations]
    columns = [list(labels) for _, labels in parts if len(labels.columns)] or [["label"]]
    if len({len(names) > 1 for names in columns}) > 1:
        raise MoodvaneError(f"{listed(locations)}: some have one label column and some several. Give one kind.")
    rows = pd.concat([rows for rows, _ in parts], ignore_index=True)
    if len(columns[0]) > 1:
        labels = pd.concat([labels for _, labels in parts], ignore_index=True).astype(float)
    else:
        cells = [cell for _, labels in parts for cell in (labels.iloc[:, 0] if labels.shape[1] else [""] * len(labels))]
        labels = pd.DataFrame({columns[0][0]: pd.Series(cells, dtype=str)})
        if options.multi_label and any(re.search("[,;|，]", cell) for cell in cells):
            labels = labels.iloc[:, 0].str.replace(r"\s*[,;|，]\s*", "|", regex=True).str.get_dummies().astype(float)
    labelled = Labelled(", ".join(locations), rows, labels)
    if not len(labelled):
        raise MoodvaneError(f"{labelled.where}: no rows. Give a file with a text and a label in each row.")
    if not options.labels_optional:
        if not labelled.has_label.any():
            raise MoodvaneError(f"{labelled.where}: every label is missing. Fill in the column {listed(labels)}.")
        labelled = labelled.where_true(labelled.has_label, "label missing")
    for reason in labelled.rows["skip_reason"].dropna().unique():
        labelled = labelled.where_true(labelled.rows["skip_reason"] != reason, reason.replace("_", " "))
    if not len(labelled):
        raise MoodvaneError(f"{labelled.where}: no row has Chinese or English text. Check --text-column.")
    return labelled


def _read_file(location: str, options: LabelOptions) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = pa.concat_tables(
        read_table(location, ReadOptions(encoding=options.encoding, text_column=options.text_column))
    )
    text_column = find_text_column(table.column_names, location, options.text_column)
    prepared = prepare([None if cell is None else str(cell) for cell in table[text_column].to_pylist()])
    split_column = lookup("split", table.column_names)
    splits = _cells(table, split_column) if split_column else [""] * len(table)
    rows = pd.DataFrame(
        {
            "text": prepared.texts,
            "language": prepared.languages,
            "skip_reason": prepared.skip_reasons,
            "split": [_SPLITS.get(split, split) for split in splits],
            "file": location,
            "row": np.arange(1, len(table) + 1),
        }
    )
    names = _label_columns(table.drop_columns(text_column), location, options)
    labels = pd.DataFrame({name: _cells(table, name) for name in names}, index=rows.index)
    if len(names) > 1:
        for name in names:
            if strange := set(labels[name]) - YES - NO - {""}:
                raise MoodvaneError(
                    f"{location}: column {name!r} holds {listed(sorted(strange)[:3])}. "
                    "With several label columns, each must hold 0 or 1."
                )
        labels = labels.isin(YES).astype(float).where(labels != "")
    return rows, labels


def _label_columns(table: pa.Table, location: str, options: LabelOptions) -> list[str]:
    columns = table.column_names
    if options.label_columns:
        return [find_label_column(columns, location, name) for name in options.label_columns]
    named = best_fits("label", columns)
    if options.multi_label or not named:
        values = {name: set(_cells(table, name)) - {""} for name in columns}
        flags = [name for name in columns if values[name] and values[name] <= YES | NO]
        rating = next(filter(None, (lookup(name, columns) for name in _RATING_COLUMNS)), None)
        if len(flags) > 1 and (options.multi_label or not rating):
            return flags
        if not named and (rating or lookup("toxic", columns)):
            return [rating or str(lookup("toxic", columns))]
    try:
        return [find_label_column(columns, location)]
    except MissingColumnError:
        if options.labels_optional:
            return []
        raise


def _cells(table: pa.Table, column: str) -> list[str]:
    return [label_of(cell) for cell in table[column].to_pylist()]
