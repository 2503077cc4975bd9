"""A file for Brightspace's import of grades that holds one item."""

import re

from grader.lms.brightspace.roster import END_OF_LINE, id_columns
from grader.lms.exporting import Export, Upload, may_replace, number_in
from grader.lms.matching import plain_number, score_for
from grader.model import GraderError, inert
from grader.model.files import csv_text

# Such as `Lista 1 Points Grade <Numeric MaxPoints:10 Weight:5>`.
_ITEM = re.compile(r"(?P<title>.*?) Points Grade\s*(?:<.*>)?", re.S | re.I)
_POINTS = re.compile(r"MaxPoints:\s*([\d.,]+)", re.I)


def upload(export: Export) -> Upload:
    """Those with no grade to send have no row, so that nothing of theirs can be cleared."""
    table, notices = export.roster.table, export.notices
    column = export.find_column(_ITEM)
    heading, cells = table.header[column].strip(), table.cells(column)
    points = _POINTS.search(heading)
    if not (maximum := number_in(points[1]) if points else None):
        raise GraderError(
            f"“{heading}” in {table.path} gives no MaxPoints. In Brightspace, export the grades "
            "again with Points grade ticked, and leave the headings as they are."
        )
    ids = id_columns(table)
    rows = []
    for user, grade in export.pairs:
        row = export.roster.members[user.id].row
        score = score_for(export.lms, grade, maximum, notices)
        if may_replace(cells[row], grade, score, notices):
            own = [f"#{known[row]}" if known[row] else "" for known in ids.values()]
            rows.append((*own, plain_number(score), "#"))
    header = (*ids, inert(heading.rpartition("<")[0].strip()), END_OF_LINE)
    steps = [
        f"In Grades choose Import, and give it {export.folder / 'grades.csv'}.",
        "Look over the changes, and import them. Students see a linked assignment's at once.",
        f"This file cannot carry feedback pages. They are in {export.folder.parent / 'feedback'}.",
    ]
    return Upload({"grades.csv": csv_text([header, *rows]).encode()}, len(rows), steps)
