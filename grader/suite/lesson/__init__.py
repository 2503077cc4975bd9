"""Make the starter from a reference that is a notebook."""

from grader.suite.lesson.assembling import lesson_of

__all__ = ["lesson_of"]
