"""What an author writes in `spec.py` and `hidden.py`, and the loaders that validate it."""

from grader.spec.cases import ordered
from grader.spec.hidden_file import load_hidden
from grader.spec.marks import case, hidden, mistake, scenario, task
from grader.spec.spec_file import load_spec

__all__ = ["case", "hidden", "load_hidden", "load_spec", "mistake", "ordered", "scenario", "task"]
