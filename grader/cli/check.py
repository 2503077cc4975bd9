"""`grader check`: a student's rehearsal of the real run."""

import argparse
from pathlib import Path

from grader.cli.options import Commands


def register(commands: Commands) -> None:
    summary = "for students: try a notebook or module on the handout's examples"
    parser = commands.add_parser(
        "check", help=summary, description=summary, usage="%(prog)s FILE [TASK ...]"
    )
    # Optional to argparse only, so that its absence is explained in the handout's language.
    parser.add_argument("file", metavar="FILE", type=Path, nargs="?", help="an .ipynb or a .py")
    parser.add_argument("tasks", metavar="TASK", nargs="*", help="default: all of them")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from grader.session.spawned import SpawnRunner

    # The worker starts on another core while this process imports the rest.
    with SpawnRunner() as runner:
        from grader.selfcheck.terminal import check_file

        return check_file(args.file, args.tasks, runner)
