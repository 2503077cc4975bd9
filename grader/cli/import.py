"""`grader import`: write an assignment from nbgrader's or otter-grader's."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli.options import (
    Commands,
    add_sandbox,
    authors_runner,
    course_of,
    instructor_command,
    print_commands,
)

if TYPE_CHECKING:
    from grader.importers import Imported


def register(commands: Commands) -> None:
    summary = "write an assignment from an nbgrader or otter-grader one"
    parser = instructor_command(commands, "import", summary, run)
    parser.add_argument(
        "source",
        type=Path,
        metavar="SOURCE",
        help="an nbgrader source notebook or its folder, or an otter-grader master notebook",
    )
    add_sandbox(parser)
    parser.set_defaults(opens_runner=True)


def run(args: argparse.Namespace) -> int:
    course = course_of(args)
    with authors_runner(args) as runner:
        from grader.importers import import_assignments

        imported = import_assignments(course, args.id, args.source.absolute(), runner)
    for each in imported:
        _report(each, args.course)
        folder = ["--subfolder", each.source.parent.name] if len(imported) > 1 else []
        print("Next:")
        print_commands(args, ["build", each.id], ["grade", each.id, "SUBMISSIONS", *folder])
    return int(any(each.refusal for each in imported))


def _report(imported: Imported, root: Path) -> None:
    id, total = imported.id, imported.automatic + imported.by_hand + imported.waiting
    print(f"{id}, from {imported.source.name}. Tasks: {imported.tasks}. Points: {total:g}.")
    print(f"  Given by tests: {imported.automatic:g}")
    print(f"  Marked by hand: {imported.by_hand:g}")
    if imported.waiting:
        print(f"  For a person, as their tests could not be carried over: {imported.waiting:g}")
    for path in ("assignments/{}/spec.py", "solutions/{}/solution.ipynb", "solutions/{}/hidden.py"):
        print(f"Wrote {root / path.format(id)}")
    if imported.data:
        more = f", and {len(imported.data) - 10} more" if len(imported.data) > 10 else ""
        print(f"Students get these, in data/: {', '.join(imported.data[:10])}{more}")
    if imported.remarks:
        print(f"Look at these in {imported.source.name}:")
        print("\n".join(f"  {remark}" for remark in imported.remarks))
    if imported.refusal:
        print(f"It does not build yet: {imported.refusal}")
    elif imported.automatic:
        print("The master earns all that tests give, and the blank starter none.")
