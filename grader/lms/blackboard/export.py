"""A file for the Grade Center's upload that holds one column."""

import re

from grader.lms.blackboard.roster import ASSIGNMENT, USERNAME
from grader.lms.exporting import Export, Upload, may_replace, number_in
from grader.lms.matching import plain_number, score_for
from grader.model import GraderError, Status, inert
from grader.model.files import csv_text

_POINTS = re.compile(r"\[[^][:]*: *(?P<points>[\d.,]+) *(?:Score|Pontuação)?\]\s*\|\d+$", re.I)


def upload(export: Export) -> Upload:
    """Those with no grade to send have no row, so that nothing of theirs can be cleared."""
    table = export.roster.table
    column = export.find_column(ASSIGNMENT)
    heading, cells = table.header[column].strip(), table.cells(column)
    points = _POINTS.search(heading)
    if not (maximum := number_in(points["points"]) if points else None):
        raise GraderError(
            f"“{heading}” in {table.path} is not a score out of some points. In Blackboard, give "
            "the column points and the primary display Score, and download it again."
        )
    rows = []
    for user, grade in export.pairs:
        cell = cells[export.roster.members[user.id].row]
        score = score_for(export.lms, grade, maximum, export.notices)
        if grade.status is Status.MISSING and _has_attempt(cell):
            export.notices.leave_out(grade, f"missing, but Blackboard shows “{cell}”")
        elif may_replace(cell, grade, score, export.notices):
            rows.append((inert(user.id), plain_number(score)))
    username = table.header[table.column(*USERNAME) or 0].strip()
    text = csv_text([(username, inert(heading)), *rows], quote_all=True)
    steps = [
        "In the Grade Center choose Work Offline, then Upload, and give it "
        f"{export.folder / 'grades.csv'} with commas as the delimiter.",
        "Look over the column that it shows, and submit it.",
        f"This file cannot carry feedback pages. They are in {export.folder.parent / 'feedback'}.",
    ]
    return Upload({"grades.csv": text.encode()}, len(rows), steps)


def _has_attempt(cell: str) -> bool:
    """Such as `Needs Grading` or `In Progress`, in any language."""
    return any(character.isalpha() for character in cell)
