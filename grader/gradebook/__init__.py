"""The lasting record of results and marks, and the grades that follow from them."""

from grader.gradebook.book import Description, Gradebook, Step, grade_of
from grader.gradebook.marking import (
    Basis,
    Change,
    GroupComment,
    Judgement,
    Marking,
    RubricItem,
    Stored,
    basis_of,
)
from grader.gradebook.settling import OFF_TOPIC, settle
from grader.gradebook.table import grades_csv

__all__ = [
    "OFF_TOPIC",
    "Basis",
    "Change",
    "Description",
    "Gradebook",
    "GroupComment",
    "Judgement",
    "Marking",
    "RubricItem",
    "Step",
    "Stored",
    "basis_of",
    "grade_of",
    "grades_csv",
    "settle",
]
