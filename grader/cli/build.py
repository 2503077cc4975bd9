"""`grader build`: check an assignment and write its handout."""

import argparse

from grader.cli.options import (
    Commands,
    add_lang,
    add_sandbox,
    authors_runner,
    course_of,
    instructor_command,
)


def register(commands: Commands) -> None:
    parser = instructor_command(commands, "build", "check an assignment and write its handout", run)
    add_lang(parser)
    add_sandbox(parser)
    parser.set_defaults(opens_runner=True)


def run(args: argparse.Namespace) -> int:
    course = course_of(args)
    with authors_runner(args) as runner:
        from grader import handout, intake, suite

        built = suite.ensure(course, args.id, runner)
    path = handout.write_handout(course, built, args.lang or intake.read_settings(course).lang)
    outline = built.suite.assignment.outline
    cases = sum(len(group.trials) for key in built.suite.keys.values() for group in key.groups)
    for warning in built.warnings:
        print(f"Warning: {warning}")
    counts = {"task": len(outline.tasks), "point": outline.points, "graded case": cases}
    print(
        f"{args.id}: {', '.join(f'{n:g} {noun}' + 's' * (n != 1) for noun, n in counts.items())}."
    )
    print("The reference earns full marks, and the blank starter none.")
    print(f"Give students {path}")
    return 0
