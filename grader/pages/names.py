"""How the instructor's pages name and order students."""

from collections import Counter
from collections.abc import Callable, Iterable

from grader.model import Student
from grader.program.text import words


def name_order(student: Student) -> tuple[str, str]:
    """A key for `sorted` that ignores accents and case, so that Íris comes before Zé."""
    return words(student.name or student.key), student.key


def display_names(students: Iterable[Student]) -> Callable[[Student], str]:
    """A function that names a student, with the id beside it if two of `students` share the name.

    >>> twins = [Student(key="1", name="Ana"), Student(key="2", name="Ana")]
    >>> display_names(twins)(twins[1])
    'Ana (2)'
    """
    students = list(students)
    bearers = Counter(words(student.name) for student in students)
    namesakes = {one.key for one in students if one.name and bearers[words(one.name)] > 1}
    return lambda one: one.label if one.key in namesakes else one.name or one.key
