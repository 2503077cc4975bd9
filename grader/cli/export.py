"""`grader export`: write the files to upload to an LMS."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from grader import lms
from grader.cli.options import (
    Commands,
    add_lang,
    add_sandbox,
    authors_runner,
    course_of,
    instructor_command,
)

if TYPE_CHECKING:
    from grader.lms.matching import Notices
    from grader.model import Status


def register(commands: Commands) -> None:
    parser = instructor_command(commands, "export", "write the files to upload to an LMS", run)
    parser.add_argument("--to", required=True, choices=sorted(lms.NAMES))
    parser.add_argument(
        "--roster",
        type=Path,
        metavar="CSV",
        help="the LMS's worksheet or gradebook; default: the one last given",
    )
    parser.add_argument(
        "--column", metavar="TITLE", help="the assignment's title or id in the LMS's gradebook"
    )
    add_what_is_sent(parser)
    add_lang(parser)
    add_sandbox(parser)


def add_what_is_sent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--zero",
        action="append",
        default=[],
        choices=("missing", "unreadable"),
        help="give 0 to students with this status, and do not leave them out; may be repeated",
    )
    parser.add_argument(
        "--early-feedback",
        action="store_true",
        help="send feedback even while a deadline is open, or marking is blind",
    )


def zero_of(args: argparse.Namespace) -> list[Status]:
    from grader.model import Status

    return [Status(name) for name in args.zero]


def say(text: str) -> None:
    """Names and an LMS's messages must not be able to drive the terminal."""
    from grader.explain.bounds import printable

    print(printable(text))


def print_notices(notices: Notices) -> None:
    if notices.left_out:
        say(f"Left out ({len(notices.left_out)}):")
    for student, why in sorted(notices.left_out, key=lambda row: row[1]):
        say(f"  {student.label}: {why}")
    for note in notices.notes:
        say(f"Note: {note}")
    notices.left_out.clear()
    notices.notes.clear()


def run(args: argparse.Namespace) -> int:
    from grader.lms.matching import Notices
    from grader.model import GraderError

    course, notices = course_of(args), Notices()
    target = lms.named(args.to)
    if target.host():
        from grader.classroom.autograder_zip import export_autograder
        from grader.suite import ensure

        with authors_runner(args) as runner:
            built = ensure(course, args.id, runner)
        steps = export_autograder(course, built, target, args.lang, notices)
    elif args.lang:
        raise GraderError("Feedback gets its language from `grader grade --lang`.")
    else:
        from grader.classroom.export import export

        upload = export(
            course,
            args.id,
            target,
            args.roster,
            notices,
            zero=zero_of(args),
            column=args.column,
            early_feedback=args.early_feedback,
        )
        steps = upload.steps
        say(f"Grades written: {upload.count}.")
    print_notices(notices)
    say(f"In {target.title}:")
    for number, step in enumerate(steps, 1):
        say(f"  {number}. {step}")
    return 0
