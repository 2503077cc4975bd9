"""similar.csv: the suspect pairs, for the instructor."""

import csv
import io
from collections.abc import Sequence

from grader.model import inert
from grader.similarity import Pair


def similar_csv(pairs: Sequence[Pair]) -> str:
    """One row a pair: `similar_csv([])` is only the header, `student,other,score`."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["student", "other", "score"])
    table.writerows([inert(pair.student), inert(pair.other), pair.score] for pair in pairs)
    return text.getvalue()
