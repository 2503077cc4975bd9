"""A student's own check of their work, against the public examples in a handout."""

from grader.selfcheck.kernel import Kernel
from grader.selfcheck.live import check

__all__ = ["check"]

# `from grader import check` is a notebook's first cell: from here on we see what runs and is drawn.
Kernel.running()
