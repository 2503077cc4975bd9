"""`grader pull` and `grader push`: the round trip through an LMS's API."""

from __future__ import annotations

import argparse
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli.export import add_what_is_sent, print_notices, say, zero_of
from grader.cli.options import Commands, course_of, instructor_command

if TYPE_CHECKING:
    from grader.lms.pushing import GradeChange
    from grader.lms.remote import Remote


def register(commands: Commands) -> None:
    pull = instructor_command(commands, "pull", "download submissions from an LMS", run_pull)
    push = instructor_command(commands, "push", "send grades and feedback to an LMS", run_push)
    for parser in (pull, push):
        parser.epilog = "Put your access token in the LMS's variable: MOODLE_TOKEN, CANVAS_TOKEN."
        parser.add_argument(
            "url",
            metavar="URL",
            nargs="?",
            help="the assignment's page in the LMS; default: the one last used",
        )
    pull.add_argument("--into", type=Path, metavar="DIR", help="default: OUT/ID/pulled")
    push.add_argument("--yes", action="store_true", help="do not ask first")
    push.add_argument(
        "--overwrite", action="store_true", help="also replace grades that were set in the LMS"
    )
    add_what_is_sent(push)


def run_pull(args: argparse.Namespace) -> int:
    from grader.classroom.sync import pull

    course = course_of(args)
    folder = args.into or course.results(args.id) / "pulled"
    pulled = pull(course, args.id, args.url, folder, _progress)
    say(
        f"Students: {pulled.students}. Submissions: {pulled.submissions}. "
        f"New or changed: {pulled.downloaded}."
    )
    _list("Drafts, never submitted for grading", pulled.drafts)
    _list("Not downloaded", pulled.failures)
    say(f"Next: {shlex.join(['grader', 'grade', args.id, str(folder)])}")
    return 1 if pulled.failures else 0


def run_push(args: argparse.Namespace) -> int:
    from grader.classroom.sync import push
    from grader.lms.matching import Notices

    notices, declined = Notices(), False

    def approve(remote: Remote, changes: Sequence[GradeChange]) -> bool:
        nonlocal declined
        say(f"“{remote.title}” at {remote.url}")
        _list("To send", changes)
        print_notices(notices)
        declined = bool(changes) and not (args.yes or _agrees())
        return not declined

    done = push(
        course_of(args),
        args.id,
        args.url,
        notices,
        approve=approve,
        progress=_progress,
        zero=zero_of(args),
        overwrite=args.overwrite,
        early_feedback=args.early_feedback,
    )
    print_notices(notices)
    _list("Failed", done.failures)
    if declined:
        say("Nothing was sent. Answer y, or pass --yes.")
    else:
        say(f"Sent and read back: {done.sent}. Already there: {done.current}.")
    return 1 if declined or done.failures else 0


def _agrees() -> bool:
    try:
        return input("Send these? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _list(title: str, items: Sequence[object]) -> None:
    if items:
        say(f"{title} ({len(items)}):")
    for item in items:
        say(f"  {item}")


def _progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        counter = f"{done + 1}/{total}"
        print(counter if done + 1 < total else " " * len(counter), end="\r", file=sys.stderr)
