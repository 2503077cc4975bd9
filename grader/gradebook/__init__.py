"""The lasting record of results and marks, and the grades that follow from them."""

from grader.gradebook.basis import Basis, Stored, basis_of
from grader.gradebook.book import Gradebook, GradedAssignment, grade_of
from grader.gradebook.changes import (
    Change,
    GroupComment,
    Judgement,
    MarkingStep,
    RubricDirection,
    RubricItem,
    Subject,
)
from grader.gradebook.marking import Marking
from grader.gradebook.settling import OFF_TOPIC, settle
from grader.gradebook.table import grades_csv

__all__ = [
    "OFF_TOPIC",
    "Basis",
    "Change",
    "GradedAssignment",
    "Gradebook",
    "GroupComment",
    "Judgement",
    "Marking",
    "RubricDirection",
    "RubricItem",
    "MarkingStep",
    "Stored",
    "Subject",
    "basis_of",
    "grade_of",
    "grades_csv",
    "settle",
]
