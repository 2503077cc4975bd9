"""Arguments that the instructor's commands share."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from grader.model import Course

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
    parser.set_defaults(run=run)
    if assignment:
        parser.add_argument("id", metavar="ID", help="the assignment: a folder in assignments/")
    parser.add_argument(
        "--course", type=Path, default=Path(), metavar="DIR", help="default: the current folder"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: results in the course")
    return parser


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
