"""similar.csv: the suspect pairs, for the instructor."""

from collections.abc import Sequence

from grader.model import inert
from grader.model.files import csv_text
from grader.similarity import SuspectPair


def similar_csv(pairs: Sequence[SuspectPair]) -> str:
    """One row a pair: `similar_csv([])` is only the header, `student,other,score`."""
    rows = ([inert(pair.student), inert(pair.other), str(pair.score)] for pair in pairs)
    return csv_text([["student", "other", "score"], *rows])
