"""`grader translate`: write or update an assignment's catalogues."""

import argparse

from grader.cli.options import Commands, course_of, instructor_command


def register(commands: Commands) -> None:
    summary = "write or update the files in which an assignment is translated"
    parser = instructor_command(commands, "translate", summary, run)
    parser.add_argument("--lang", required=True, help="the language, such as pt-BR")


def run(args: argparse.Namespace) -> int:
    from grader.i18n import locale_name
    from grader.i18n.course import update_public, update_secret
    from grader.spec.surroundings import workplace
    from grader.suite.measuring import load_hidden
    from grader.suite.sources import load_spec, read_sources

    course = course_of(args)
    sources = read_sources(course, args.id)
    public, secret = course.public(args.id), course.secret(args.id)
    locale = locale_name(args.lang, course.root, public, secret)
    assignment = load_spec(course, args.id, sources)
    with workplace(sources.data):
        generators, mistakes = load_hidden(sources, assignment)
    for progress in (
        update_public(public, locale, assignment, sources.spec.text),
        update_secret(secret, locale, generators, mistakes, sources.hidden.text),
    ):
        name, left = progress.path.relative_to(course.root), len(progress.untranslated)
        print(f"{name}: {progress.total} texts, {left} to translate or to review")
        for text in progress.mismatched:
            print(f"  Not used, as its {{placeholders}} differ from those of: {text}")
    return 0
