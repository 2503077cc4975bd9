"""What students are given: starters, data, the public examples, a guide and the engine."""

from grader.handout.contents import write_handout
from grader.handout.wheel import engine_wheel, students_wheel

__all__ = ["engine_wheel", "students_wheel", "write_handout"]
