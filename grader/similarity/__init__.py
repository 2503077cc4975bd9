"""Find pairs of submissions that are more alike than chance explains, for a person to judge."""

from grader.similarity.pairs import ComparedWork, Match, Passage, SuspectPair, suspect_pairs

__all__ = ["Match", "SuspectPair", "Passage", "ComparedWork", "suspect_pairs"]
