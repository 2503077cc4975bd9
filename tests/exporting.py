"""Export the lab's grades as an instructor does, and read what would be uploaded."""

import csv

from grader import cli


def exported(course, students, zero=("missing",)):
    """The scores in Canvas's file, by login. None if the export was refused."""
    lines = ["Student,ID,SIS User ID,SIS Login ID,Section,Lab (7)", "    Points Possible,,,,,8"]
    lines += [f'"Sample, {name}",{100 + n},,{name},A,' for n, name in enumerate(students)]
    table = course.root / "canvas.csv"
    table.write_text("\n".join(lines) + "\n")
    if not course.settings.exists():
        course.settings.write_text("[assignments.lab]\ngroups = false\n")
    options = ["--to", "canvas", "--roster", str(table), "--course", str(course.root)]
    if cli.main(["export", "lab", *options, *(f"--zero={status}" for status in zero)]):
        return None
    with (course.results("lab") / "canvas/gradebook.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["ID"] and row["Lab (7)"]]
    return {students[int(row["ID"]) - 100]: float(row["Lab (7)"]) for row in rows}
