"""Find pairs of submissions that are more alike than chance explains, for a person to judge."""

from grader.similarity.pairs import Match, Pair, Passage, Work, suspect_pairs

__all__ = ["Match", "Pair", "Passage", "Work", "suspect_pairs"]
