"""`grader audit`: say how well an assignment's cases tell right from wrong."""

import argparse

from grader.cli.options import (
    Commands,
    add_sandbox,
    authors_runner,
    course_of,
    instructor_command,
    positive,
)


def register(commands: Commands) -> None:
    summary = "say how well the cases tell right from wrong; exit 1 on a hole"
    parser = instructor_command(commands, "audit", summary, run)
    parser.add_argument(
        "--seeds", type=positive, metavar="N", help="further seeds to try right methods on"
    )
    parser.add_argument("--jobs", type=positive, metavar="N", help="default: one for each core")
    add_sandbox(parser)
    parser.set_defaults(opens_runner=True)


def run(args: argparse.Namespace) -> int:
    course = course_of(args)
    with authors_runner(args) as runner:
        from grader import audit, suite
        from grader.cli.progress import progress_bar

        with progress_bar() as progress:
            built = suite.ensure(course, args.id, runner)
            cache = course.results(args.id) / "audit.cache"
            seeds = args.seeds or audit.SEEDS
            found = audit.audit(
                built, runner, seeds=seeds, jobs=args.jobs, cache=cache, progress=progress
            )
    print(audit.render(found))
    return 1 if found.holes else 0
