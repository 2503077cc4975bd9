"""Run a program with its steps rounded at random, to see how far round-off moves its answers.

This is stochastic arithmetic, as in CESTAC and Monte Carlo arithmetic. Only the instructor's
solutions run this way, and only to be measured.
"""

from grader.worker.rounding.rewriting import rewrite
from grader.worker.rounding.steps import begin, restart, vary

__all__ = ["begin", "restart", "rewrite", "vary"]
