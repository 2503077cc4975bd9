"""`grader grade`."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from grader.cli.options import (
    Commands,
    add_lang,
    add_sandbox,
    course_of,
    instructor_command,
    positive,
)


def register(commands: Commands) -> None:
    parser = instructor_command(commands, "grade", "grade a file, a folder or an LMS zip", run)
    parser.add_argument("source", type=Path, metavar="SOURCE", help="the submissions")
    parser.add_argument("--jobs", type=positive, metavar="N", help="default: one for each core")
    parser.add_argument("--roster", type=Path, metavar="CSV", help="the class list or worksheet")
    parser.add_argument(
        "--layout",
        choices=("student", "class"),
        help="SOURCE is one student's work, or has a file or folder for each; default: guess",
    )
    parser.add_argument(
        "--subfolder", metavar="NAME", help="in nbgrader's submitted/, the assignment; default: ID"
    )
    add_lang(parser)
    parser.add_argument(
        "--dry-run", action="store_true", help="show whose marks would change; save nothing"
    )
    parser.add_argument(
        "--regrade", action="store_true", help="run every submission again, changed or not"
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    add_sandbox(parser)
    parser.set_defaults(opens_runner=True)


def run(args: argparse.Namespace) -> int:
    from grader.confine import open_runner

    course = course_of(args)
    secrets = [course.root, course.out, args.source]
    # The runner warms on one core while the rest is imported on another.
    with open_runner(sandbox=args.sandbox, secrets=secrets) as runner:
        # A later run may have nothing to grade, and would only wait for these libraries.
        if not (args.cluster or (course.results(args.id) / "feedback").exists()):
            runner.warm(_authors_code(course.public(args.id), course.secret(args.id)))
        from grader.classroom.run import Request, grade_class
        from grader.cli.progress import progress_bar
        from grader.cli.summary import print_changes, print_summary

        names = "roster layout subfolder lang jobs cluster sandbox dry_run regrade"
        options = {name: getattr(args, name) for name in names.split()}
        request = Request(course, args.id, args.source, **options)
        with progress_bar() as progress:
            summary = grade_class(request, runner, partial(progress, "Grading"))
    if args.dry_run:
        print_changes(summary)
    else:
        print_summary(summary, course.results(args.id))
    return int(any(grade.status == "error" for grade in summary.grades))


def _authors_code(public: Path, secret: Path) -> Iterator[str]:
    """The first guess at the libraries that students use. Nothing slow is imported to make it."""
    for path in (public / "spec.py", secret / "solution.py", secret / "solution.ipynb"):
        if path.is_file():
            yield path.read_text(encoding="latin-1")
