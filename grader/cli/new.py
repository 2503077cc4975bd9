"""`grader new`: write a small working assignment."""

import argparse

from grader.cli.options import Commands, course_of, instructor_command, print_commands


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
    print("\nEdit them, then:")
    print_commands(args, ["build", args.id], ["audit", args.id], ["grade", args.id, "SUBMISSIONS"])
    return 0
