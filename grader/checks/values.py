"""Names that have moved to `grader.values`."""

from grader.values.base import Arguments
from grader.values.mismatch import PASSED
from grader.values.printer import listed
from grader.values.walk import entries, foreign_in, has_nan, is_table, leaves, length

__all__ = ["PASSED", "Arguments", "entries", "foreign_in", "has_nan", "is_table"]
__all__ += ["leaves", "length", "listed"]
