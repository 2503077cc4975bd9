"""`grader review`."""

import argparse
import sys
from contextlib import suppress

from grader.cli.options import Commands, course_of, instructor_command


def register(commands: Commands) -> None:
    summary = "mark written answers, comment and override scores, alone or as a team"
    parser = instructor_command(commands, "review", summary, run)
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--markers", metavar="NAMES", help="as in ana,bia: print an address for each")
    who.add_argument("--withdraw", metavar="NAMES", help="end these markers' addresses, and exit")
    parser.add_argument("--port", type=int, help="default: the markers' last, or any free one")
    parser.add_argument(
        "--public-url", metavar="URL", help="the https:// address of a reverse proxy in front"
    )
    parser.add_argument("--hide-names", action="store_true", help="start with names hidden")
    parser.add_argument(
        "--no-browser", dest="browser", action="store_false", help="only print the address"
    )


def run(args: argparse.Namespace) -> int:
    import threading
    import webbrowser

    from grader.review.guard import LOOPBACK, PublicUrl
    from grader.review.markers import parse_names, withdraw
    from grader.review.server import open_gradebook, open_review

    course = course_of(args)
    if args.withdraw is not None:
        with open_gradebook(course, args.id) as book:
            withdraw(book, args.id, names := parse_names(args.withdraw))
        print(f"Withdrawn: {', '.join(names)}. Their marks stay.")
        return 0
    names = [] if args.markers is None else parse_names(args.markers)
    public = PublicUrl.parse(args.public_url) if args.public_url else None
    opened = open_review(
        course, args.id, names=names, port=args.port, public=public, hide_names=args.hide_names
    )
    with opened as review, suppress(KeyboardInterrupt):
        for name, address in review.addresses.items():
            print(f"{name}: {address}" if name else f"Open {address}")
        if names:
            print("Send each marker only their own address: it is their password.")
        if public:
            print(f"The proxy must pass requests to {LOOPBACK}:{review.port}.")
        print("Each change is saved at once. Ctrl-C ends the review.", flush=True)
        if args.browser and not names and sys.stdout.isatty():
            browser = threading.Thread(target=webbrowser.open, args=(address,), daemon=True)
            browser.start()
        review.serve()
    return 0
