"""Dirichlet-multinomial regression from a formula (chapter 22)."""

import bisect
import copy
import re
import warnings
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import linalg, special

from .._labels.alignment import get_row_order
from .._labels.arguments import convert_to_counts, validate_fit_rows
from .._labels.conversion import convert_foreign_table
from .._labels.results import get_columns
from .._numerics import regression
from .._numerics.arrays import Array
from .._progress import track_progress
from .._table import Data, Table, format_value
from .._validation import check_totals, validate_fraction
from ..dirichlet import Dirichlet, create_dirichlet

if TYPE_CHECKING:
    from formulaic import ModelSpec

type Predictors = pd.DataFrame | Mapping[str, Any]

MAX_COEFFICIENTS = 2000
MAX_TOTAL = 10**9
MIN_RESIDUAL_ROWS = 3
RANK_TOLERANCE = 1e-11


@dataclass(frozen=True, eq=False)
class Regression:
    """The result of `fit_regression`.

    Attributes
    ----------
    coefficients : DataFrame
        A row for each (category, term): the change in ln(share of the category / share
        of `reference`) per unit of the term. ``mean`` is the center of the approximate
        posterior, and ``low`` and ``high`` bound its credible interval.
    reference : hashable
        The last category. Its coefficients are 0, and it has no rows.
    concentration : float
        α₀. If no row totals more than 1, the counts don't inform it, and it is 1.
    log_likelihood : float
        The log probability of the counts, including the multinomial coefficients.
    """

    coefficients: pd.DataFrame
    reference: Hashable
    concentration: float
    log_likelihood: float
    _parameters: Array = field(repr=False)
    _spec: "ModelSpec" = field(repr=False)
    _labels: tuple[Hashable, ...] | None = field(repr=False)
    _key_names: list[Hashable] = field(repr=False)
    _examples: list[tuple[pd.DataFrame, Array]] = field(repr=False)

    def predict(self, data: Predictors) -> Dirichlet:
        """Dir(α₀ softmax(x b)) for each row of predictors, as a batch.

        It describes how rows vary around the fitted mean. It doesn't include the
        uncertainty of the coefficients.

        Parameters
        ----------
        data : DataFrame or mapping of columns
            The formula's variables, as columns or index levels.

        Returns
        -------
        Dirichlet
            Labeled by the columns of `data` that are named as the fitted counts' index
            levels if it has them all, and otherwise by its index.
        """
        for example, expected in self._examples:
            if not np.allclose(self._encode_predictors(example), expected):
                raise ValueError(
                    f"The formula '{self._spec.formula}' has a term that depends on "
                    "other rows, as x - x.mean() does, so it can't be applied to new "
                    "data. Refit with center(x) or scale(x), or with a computed column."
                )
        frame = _convert_predictors(data, self._key_names)
        x = self._encode_predictors(frame)
        alpha = regression.compute_alpha(self._parameters, x)
        return create_dirichlet(Table("alpha", alpha, self._labels, frame.index))

    def _encode_predictors(self, frame: pd.DataFrame) -> Array:
        # formulaic would read a number as a value even where the fit had a level.
        factors = [
            name
            for name, (kind, _) in self._spec.encoder_state.items()
            if name in frame and kind.value == "categorical"
        ]
        spec = copy.deepcopy(self._spec)  # formulaic records what it sees in the spec
        x, _ = _build_design(spec, frame.astype(dict.fromkeys(factors, object)))
        return x.toarray()


def fit_regression(
    counts: Data, formula: str, data: Predictors | None = None, *, mass: float = 0.95
) -> Regression:
    """Fit a Dirichlet-multinomial regression: α = α₀ softmax(x b) (chapter 22).

    The estimate is the posterior mode. ρ = 1/(α₀ + 1) has a flat prior. With the terms
    orthogonalized and scaled to a mean square of 1, each coefficient has a normal prior
    of standard deviation 5 about its mean over the categories. So estimates are finite
    even for a category that never occurs, and don't depend on the predictors' units.

    The intervals come from the Laplace approximation, with Student's t and a correction
    for the degrees of freedom. They assume that the rows are independent. For a
    category that never occurs, only the prior bounds how rare it may be, so its
    intercept's interval can miss a true share below about 1e-4.

    For calibrated intervals, the nonempty rows must outnumber the terms by 3, and the
    effective sample size must be at least the square of the number of terms. That size
    is Σ N (α₀ + 1)/(N + α₀), over the rows' totals N.

    Parameters
    ----------
    counts : array_like, DataFrame or mapping of labeled rows
        One row of counts for each group, with a total of at most 1e9. The last
        category is the reference.
    formula : str
        The predictors in formulaic's syntax, such as ``"dose + C(site)"``, optionally
        after ``~`` or ``counts ~``. NumPy is available as ``np``. A formula runs as
        Python code. Terms × (categories − 1) may be at most 2,000.
    data : DataFrame or mapping of columns, optional
        One row for each row of `counts`: by default, the levels of its index. Rows are
        matched by the columns named as those levels if `data` has them all, and
        otherwise by index. Unlabeled counts are matched by position.
    mass : float, default 0.95
        The probability inside each credible interval.

    Returns
    -------
    Regression

    Raises
    ------
    ValueError
        If the rows don't match or are too few, a predictor is unknown, missing or
        infinite, or a term is constant or collinear with others.

    Examples
    --------
    >>> from dirichlet_book.datasets import chicago_months
    >>> fit = fit_regression(chicago_months(), "np.cos(np.pi * (month - 1) / 6)")
    >>> fit.reference, round(fit.concentration)
    ('snowy', 38)
    >>> fit.coefficients.loc["rainy"].round(1)
                                     mean  low  high
    term
    Intercept                         2.4  2.2   2.7
    np.cos(np.pi * (month - 1) / 6)  -3.3 -3.6  -3.0
    >>> fit.predict({"month": [1, 7]}).mean()["snowy"].round(2).tolist()
    [0.32, 0.0]
    """
    mass = validate_fraction(mass, "mass")
    if not isinstance(formula, str):
        raise TypeError(f"formula must be a string, not {format_value(formula)}.")
    table = validate_fit_rows(convert_to_counts(counts, "counts"))
    check_totals(table, MAX_TOTAL)
    key_names = [] if table.groups is None else list(table.groups.names)
    frame = _align_predictors(data, table, key_names)
    design, spec = _build_design(re.sub(r"^\s*(counts\s*)?~", "", formula), frame)
    for name in set(spec.required_variables).intersection(table.labels or ()):
        raise ValueError(
            f"{name!r} is both a predictor in formula and a category in counts. Drop "
            "that column from counts."
        )
    is_nonempty = table.values.any(axis=1)
    rows = table.values[is_nonempty].astype(float)
    _check_model_size(spec, *rows.shape)
    design = design.toarray()
    x, to_original = _orthogonalize_design(design[is_nonempty], spec)
    with track_progress("fit_regression") as record_step:
        mode, covariance = regression.find_mode(x, rows, record_step)

    (n, p), k, concentration = x.shape, rows.shape[1], float(np.exp(mode[0]))
    _check_effective_size(rows.sum(axis=1), concentration, p)
    mean = (mode[1:].reshape(k - 1, p) @ to_original.T).ravel()
    blocks = np.einsum("kpkq->kpq", covariance[1:, 1:].reshape(k - 1, p, k - 1, p))
    variance = ((to_original @ blocks) * to_original).sum(axis=2).ravel()
    # As in least squares, p terms absorb p of the n rows' variation around the mean.
    quantile = special.stdtrit((n - p) * (k - 1), (1 + mass) / 2)
    radius = quantile * np.sqrt(variance * n / (n - p))
    *categories, reference = get_columns(table).tolist()
    levels = [pd.Index(categories, tupleize_cols=False), pd.Index(spec.column_names)]
    coefficients = pd.DataFrame(
        {"mean": mean, "low": mean - radius, "high": mean + radius},
        pd.MultiIndex.from_product(levels, names=["category", "term"]),
    )
    coefficients.attrs["mass"] = mass
    return Regression(
        coefficients,
        reference,
        concentration,
        log_likelihood=regression.compute_log_likelihood(mode, x, rows),
        _parameters=np.append(mode[0], mean),
        _spec=spec,
        _labels=table.labels,
        _key_names=key_names,
        _examples=[
            (frame.iloc[[row]].filter(spec.required_variables), design[[row]])
            for row in (0, -1)
        ],
    )


def _convert_predictors(data: Predictors, key_names: list[Hashable]) -> pd.DataFrame:
    """Return `data` indexed by `key_names` if it has them, with levels as columns."""
    data = convert_foreign_table(data, "data")
    if isinstance(data, pd.Series | Mapping) and not any(
        map(np.ndim, dict(data).values())
    ):
        data = {name: [value] for name, value in data.items()}  # a single row
    try:
        frame = pd.DataFrame(data, copy=True)
    except ValueError as error:
        raise ValueError(f"data must be a table of columns: {error}.") from None
    if not frame.columns.is_unique:
        raise ValueError(f"data repeats a column: {format_value(frame.columns)}.")
    for name, dtype in frame.dtypes.items():
        if dtype == "string":  # formulaic doesn't treat this dtype as categorical
            frame[name] = frame[name].astype(object)
        elif dtype == "category":
            frame[name] = frame[name].cat.remove_unused_categories()
    for name in frame.index.names:
        if isinstance(name, str) and name not in frame:
            frame[name] = frame.index.get_level_values(name)
    has_keys = key_names and all(name in frame for name in key_names)
    return frame.set_index(key_names, drop=False) if has_keys else frame


def _align_predictors(
    data: Predictors | None, counts: Table, key_names: list[Hashable]
) -> pd.DataFrame:
    """Return one row of predictors for each row of counts, in the same order."""
    row_count, groups = len(counts.values), counts.groups
    if data is None:
        data = pd.DataFrame(index=range(row_count) if groups is None else groups)
    frame = _convert_predictors(data, key_names)
    if len(frame) != row_count:
        raise ValueError(
            f"data has {len(frame)} rows and counts has {row_count}, but each row of "
            "counts needs one row of data."
        )
    if groups is None:
        return frame
    return frame.iloc[get_row_order(frame.index, groups, "data")]


def _build_design(
    formula: "str | ModelSpec", frame: pd.DataFrame
) -> tuple[Any, "ModelSpec"]:
    """Return the design matrix, sparse since its width is not yet checked."""
    import formulaic  # slow to import, and only regression needs it
    from formulaic.errors import DataMismatchWarning, FormulaicError

    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            # formulaic only warns of an unseen level, and encodes it as the baseline.
            warnings.simplefilter("error", DataMismatchWarning)
            design = formulaic.model_matrix(
                formula,
                frame.reset_index(drop=True),
                context={},
                output="sparse",
                na_action="raise",
            )
    except DataMismatchWarning as warning:
        levels = re.sub(r"(?s).*?(\{.*\}).*", r"\1", str(warning))
        raise ValueError(f"data has levels that the fit lacks: {levels}.") from None
    except (FormulaicError, AttributeError, TypeError, ValueError) as error:
        detail = re.sub(r"\x1b\[[\d;]*m", "", str(error))  # without terminal colors
        raise ValueError(
            "formula can't be evaluated on data, whose columns and index levels are "
            f"{format_value(frame.columns)}. Put a name with spaces in `backticks`. "
            + detail
        ) from None
    if not isinstance(design, formulaic.ModelMatrix):
        raise ValueError(
            f"formula is {formula!r}, but it must be one list of terms, such as "
            "'x + g', with nothing or 'counts' to the left of any '~'."
        )
    spec, cells = design.model_spec, design.tocoo()
    for name in frame.columns.intersection(list(spec.required_variables)):
        for label in frame.index[frame[name].isna()]:  # hidden by, say, I(x > 0)
            raise ValueError(f"data[{name!r}] is missing in row {label!r}.")
    for index in np.flatnonzero(~np.isfinite(cells.data)):
        raise ValueError(
            f"The term {spec.column_names[cells.col[index]]!r} is {cells.data[index]} "
            f"in row {format_value(frame.index[cells.row[index]])} of data, but it "
            "must be finite."
        )
    return cells, spec


def _check_model_size(spec: "ModelSpec", row_count: int, category_count: int) -> None:
    term_count = len(spec.column_names)
    if not 0 < term_count * (category_count - 1) <= MAX_COEFFICIENTS:
        raise ValueError(
            f"formula has {term_count} terms and counts has {category_count} "
            f"categories, but terms × (categories − 1) must be from 1 to "
            f"{MAX_COEFFICIENTS}. Merge rare categories or levels."
        )
    if row_count < term_count + MIN_RESIDUAL_ROWS:
        raise ValueError(
            f"counts has {row_count} nonempty rows, but calibrated intervals for the "
            f"{term_count} terms of formula need {term_count + MIN_RESIDUAL_ROWS}. A "
            f"text column has a term for each value: {format_value(spec.column_names)}."
        )
    for term, columns in spec.term_indices.items():
        if not columns:
            raise ValueError(f"formula has the term '{term}', which is constant.")


def _check_effective_size(totals: Array, concentration: float, term_count: int) -> None:
    """The estimates' bias, in standard errors, grows as term_count / √size."""
    size = np.sum(totals * (concentration + 1) / (totals + concentration))
    if size < term_count**2:
        raise ValueError(
            f"counts has an effective sample size of {int(size)}, but calibrated "
            f"intervals for the {term_count} terms of formula need {term_count**2}: "
            f"about {np.ceil(len(totals) * term_count**2 / size):.0f} such rows."
        )


def _orthogonalize_design(design: Array, spec: "ModelSpec") -> tuple[Array, Array]:
    """Return x and T such that x = design T has orthogonal columns of mean square 1."""
    q, r = np.linalg.qr(design)
    unit_r = r / np.maximum(np.linalg.norm(r, axis=0), np.finfo(float).tiny)

    def is_collinear(last: int) -> bool:
        return np.linalg.matrix_rank(unit_r[:, : last + 1], RANK_TOLERANCE) <= last

    if is_collinear(len(r) - 1):
        index = bisect.bisect_left(range(len(r)), True, key=is_collinear)
        names = spec.column_names
        cause = f"collinear with the terms before it, {format_value(names[:index])}"
        raise ValueError(
            f"formula has the term {names[index]!r}, which is "
            f"{cause if np.ptp(design[:, index]) else 'constant'}. Remove it or, if it "
            "is a level with no counts, remove that level from data."
        )
    scale = np.sqrt(len(design))
    return scale * q, linalg.solve_triangular(r, scale * np.eye(len(r)))
