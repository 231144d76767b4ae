"""Tabulate each layout of file: a row for each observation, long, or wide."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._labels.inspection import check_margin_row, check_repeated_keys
from .._labels.normalization import Labels
from .._numerics.arrays import Array
from .._table import Table
from . import columns, margins, observations
from .files import SourceFile
from .observations import Column


@dataclass
class LayoutReader:
    """`groups` maps each column of `by` to its declared labels, if it has any."""

    source: SourceFile
    groups: dict[Hashable, Labels | None]
    number_format: columns.NumberFormat
    case_sensitive: bool | None
    blank_label: Hashable
    drop_blank: bool
    check_totals: bool

    def read_observations(
        self, column: Hashable, labels: Labels | None
    ) -> pd.DataFrame:
        if self.check_totals:
            declared = self._key_by_index(self.groups | {column: labels})
            margins.check_last_observation(self.source, declared)
        by = self._encode_groups()
        categories = self._encode_labels(column, labels, self.blank_label)
        table = observations.tabulate_counts(categories, by, 1, self.case_sensitive)
        columns.check_unused_in_observations(self.source, table)
        counted, total = int(table.to_numpy().sum()), len(self.source.cells)
        observations.report_blanks(counted, total, self.drop_blank)
        return table

    def read_long(
        self, column: Hashable, labels: Labels | None, times: Hashable
    ) -> pd.DataFrame:
        indices = [self.source.get_index(times)]
        counts = columns.parse_counts(self.source, indices, self.number_format)
        counts = self._drop_margins(counts, indices, {column: labels})[:, 0]
        by = self._encode_groups()
        categories = self._encode_labels(column, labels, self.blank_label)
        return self._sum_tallies(categories, by, counts, keys=[*by, categories])

    def read_wide(self, labels: Labels) -> pd.DataFrame:
        source, number_format = self.source, self.number_format
        codes = columns.match_category_columns(source, labels, self.groups)
        counts = columns.parse_counts(source, list(codes), number_format)
        totals = counts.sum(axis=1)
        columns.check_unused_in_wide_file(source, labels, codes, totals, number_format)
        counts = self._drop_margins(counts, codes, {})
        cell_codes = np.broadcast_to(list(codes.values()), counts.shape)
        categories = Column(None, cell_codes, labels, is_declared=True)
        if by := self._encode_groups():
            return self._sum_tallies(categories, by, counts, keys=by)
        rows = Column(None, np.arange(len(counts)), Labels(range(len(counts))), False)
        return self._sum_tallies(categories, [rows], counts, keys=[])

    def _key_by_index(
        self, declared: dict[Hashable, Labels | None]
    ) -> dict[int, Labels | None]:
        return {self.source.get_index(name): each for name, each in declared.items()}

    def _encode_groups(self) -> list[Column]:
        return [self._encode_labels(name, each) for name, each in self.groups.items()]

    def _encode_labels(
        self, name: Hashable, declared: Labels | None, blank_label: Hashable = None
    ) -> Column:
        # Omitting one tallied row could lose any number of observations.
        rejects_blanks = self.source.is_tallied and not self.drop_blank
        return columns.encode_labels(
            self.source,
            name,
            declared,
            self.case_sensitive,
            blank_label,
            rejects_blanks,
        )

    def _drop_margins(
        self,
        counts: Array,
        indices: Iterable[int],
        column: dict[Hashable, Labels | None],
    ) -> Array:
        """Remove the rows of totals from the source, and return the other counts."""
        if not self.check_totals:
            return counts
        by, category = self._key_by_index(self.groups), self._key_by_index(column)
        is_margin = margins.find_margin_rows(self.source, counts, by, category, indices)
        self.source.cells = self.source.cells[~is_margin]
        return counts[~is_margin]

    def _sum_tallies(
        self, categories: Column, by: list[Column], counts: Array, keys: list[Column]
    ) -> pd.DataFrame:
        table = observations.tabulate_counts(
            categories, by, counts, self.case_sensitive
        )
        if self.check_totals:
            title, remedy = self.source.title, "check_totals=False"
            if keys:
                codes = [key.codes for key in keys]
                check_repeated_keys(codes, counts, title, f"pass {remedy}")
            observations.check_margin_category(table, categories, title)
            check_margin_row(Table(title, table.to_numpy(), groups=table.index), remedy)
        return table
