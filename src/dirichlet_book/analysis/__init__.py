"""Complete analyses, from a table to an estimate with an interval or a test.

Each function's intervals and tests are checked by simulation from known truth. Where a
sample is too small for a 95% interval to cover 90% of the time, the function raises an
error that gives the minimum. The :ref:`recipes <recipes>` show each one in use.
"""

from .association import summarize_association
from .bootstrap import sample_weighted_means
from .classifiers import summarize_classifiers, summarize_confusion
from .permutation import PermutationTest, run_permutation_test
from .regression import Regression, fit_regression
from .scores import fit_score_prior

__all__ = [
    "PermutationTest",
    "Regression",
    "fit_regression",
    "fit_score_prior",
    "run_permutation_test",
    "sample_weighted_means",
    "summarize_association",
    "summarize_classifiers",
    "summarize_confusion",
]
