"""`grader drop`: remove rows that came from grading the wrong files."""

import argparse

from grader.cli.options import Commands, course_of, instructor_command


def register(commands: Commands) -> None:
    parser = instructor_command(commands, "drop", "remove rows that were graded by mistake", run)
    parser.add_argument("keys", nargs="*", metavar="STUDENT", help="as in grades.csv")
    parser.add_argument("--all", action="store_true", help="every row of this assignment")


def run(args: argparse.Namespace) -> int:
    from grader.classroom.publish import drop
    from grader.model import GraderError

    if bool(args.keys) == args.all:
        raise GraderError("Name the students to drop, or else pass --all.")
    count = drop(course_of(args), args.id, args.keys or None)
    print(f"Rows dropped: {count}. Grading the same work again brings back a row and its marks.")
    return 0
