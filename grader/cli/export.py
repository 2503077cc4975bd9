"""`grader export`: write the files to upload to an LMS."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli.options import Commands, add_lang, add_sandbox, course_of, instructor_command

if TYPE_CHECKING:
    from grader.lms.matching import Account
    from grader.model import Status


def register(commands: Commands) -> None:
    parser = instructor_command(commands, "export", "write the files to upload to an LMS", run)
    parser.add_argument("--to", required=True, choices=("moodle", "canvas", "gradescope"))
    parser.add_argument(
        "--roster",
        type=Path,
        metavar="CSV",
        help="Moodle's worksheet or Canvas's gradebook; default: the one last given",
    )
    parser.add_argument(
        "--column", metavar="TITLE", help="Canvas: the assignment's title or id there"
    )
    add_zero(parser)
    add_lang(parser)
    add_sandbox(parser)


def add_zero(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--zero",
        action="append",
        default=[],
        choices=("missing", "unreadable"),
        help="give 0 to students with this status, and do not leave them out; may be repeated",
    )


def zero_of(args: argparse.Namespace) -> list[Status]:
    from grader.model import Status

    return [Status(name) for name in args.zero]


def say(text: str) -> None:
    """Names and an LMS's messages must not be able to drive the terminal."""
    from grader.explain.bounds import printable

    print(printable(text))


def give_account(account: Account) -> None:
    from grader.lms.matching import label

    if account.left_out:
        say(f"Left out ({len(account.left_out)}):")
    for student, why in sorted(account.left_out, key=lambda row: row[1]):
        say(f"  {label(student)}: {why}")
    for note in account.notes:
        say(f"Note: {note}")
    account.left_out.clear()
    account.notes.clear()


def run(args: argparse.Namespace) -> int:
    from grader.lms.matching import Account
    from grader.model import GraderError

    course, account = course_of(args), Account()
    if args.to == "gradescope":
        from grader.classroom.gradescope import export_autograder
        from grader.confine import open_runner
        from grader.suite import ensure

        with open_runner(sandbox=args.sandbox, secrets=(course.root, course.out)) as runner:
            built = ensure(course, args.id, runner)
        steps = export_autograder(course, built, args.lang, account)
    elif args.lang:
        raise GraderError("Feedback gets its language from `grader grade --lang`.")
    else:
        from grader.classroom.export import export

        count, steps = export(
            course, args.id, args.to, args.roster, account, zero=zero_of(args), column=args.column
        )
        say(f"Grades written: {count}.")
    give_account(account)
    say(f"In {args.to.title()}:")
    for number, step in enumerate(steps, 1):
        say(f"  {number}. {step}")
    return 0
