"""Find pairs of submissions that are more alike than chance explains, for a person to judge."""

from grader.similarity.pairs import ComparedWork, Match, Pair, Passage, suspect_pairs

__all__ = ["Match", "Pair", "Passage", "ComparedWork", "suspect_pairs"]
