"""`grader new`: write a small working assignment."""

import argparse
import shlex
from pathlib import Path

from grader.cli.options import Commands, course_of, instructor_command


def register(commands: Commands) -> None:
    parser = instructor_command(commands, "new", "write a small working assignment", run)
    summary = "write the reference as a notebook, from which the starter is made"
    parser.add_argument("--notebook", action="store_true", help=summary)


def run(args: argparse.Namespace) -> int:
    from grader.explain import builtin_templates
    from grader.suite.scaffold import write_assignment

    course = course_of(args)
    for path in write_assignment(course, args.id, builtin_templates() / "new", args.notebook):
        print(f"Wrote {args.course / path.relative_to(course.root)}")
    options = ["--course", str(args.course)] if course.root != Path.cwd() else []
    options += ["--out", str(args.out)] if args.out else []
    print("\nEdit them, then:")
    for command in (["build", args.id], ["audit", args.id], ["grade", args.id, "SUBMISSIONS"]):
        print(" ", shlex.join(["grader", *command, *options]))
    return 0
