"""Arguments that the instructor's commands share."""

from __future__ import annotations

import argparse
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from grader.model import Course
    from grader.session.runner import Runner

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def instructor_command(
    commands: Commands,
    name: str,
    summary: str,
    run: Callable[[argparse.Namespace], int],
    *,
    assignment: bool = True,
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=partial(_logged, run))
    if assignment:
        parser.add_argument("id", metavar="ID", help="the assignment: a folder in assignments/")
    parser.add_argument(
        "--course", type=Path, default=Path(), metavar="DIR", help="default: the current folder"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: results in the course")
    return parser


def _logged(run: Callable[[argparse.Namespace], int], args: argparse.Namespace) -> int:
    """Run a command. A traceback goes to the course's log, which the message then names."""
    from grader.model import AssignmentError, GraderError, RunnerError
    from grader.model.log import log_failure, logging_to

    log = course_of(args).log
    with logging_to(log):
        try:
            return run(args)
        except OSError:
            raise  # Its own words name the file and the cause.
        except Exception as error:
            if not isinstance(error, GraderError):
                said = f"a fault in Gabarito: {type(error).__name__}: {error}"
            elif isinstance(error, AssignmentError | RunnerError) and error.__context__:
                said = str(error)
            else:
                raise  # Nothing lies behind it but what it says.
            log_failure(f"running {run.__module__}", error)
            raise GraderError(f"{said}\nThe traceback is in {log}.") from None


def positive(text: str) -> int:
    """An argument's `type`, for a count."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def add_lang(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lang", help="the students' language, such as pt-BR")


def add_sandbox(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-sandbox",
        dest="sandbox",
        action="store_false",
        help="run code unconfined, with all your access to files and the network",
    )


def course_of(args: argparse.Namespace) -> Course:
    from grader.model import Course

    root = args.course.resolve()
    return Course(root, (args.out or root / "results").resolve())


def authors_runner(args: argparse.Namespace) -> Runner:
    """A runner for a command that runs only the course's own code."""
    from grader.confine import open_runner

    course = course_of(args)
    return open_runner(sandbox=args.sandbox, secrets=(course.root, course.out), own_code=True)


def print_commands(args: argparse.Namespace, *commands: list[str]) -> None:
    """Commands for the user to paste, on the same course and results as this one."""
    options = ["--course", str(args.course)] if course_of(args).root != Path.cwd() else []
    options += ["--out", str(args.out)] if args.out else []
    for command in commands:
        print(" ", shlex.join(["grader", *command, *options]))
