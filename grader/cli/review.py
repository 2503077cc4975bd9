"""`grader review`."""

import argparse
import sys
from contextlib import suppress

from grader.cli.options import Commands, course_of, instructor_command


def register(commands: Commands) -> None:
    summary = "mark written answers, comment and override scores on a local page"
    parser = instructor_command(commands, "review", summary, run)
    parser.add_argument("--port", type=int, default=0, help="default: any free one")
    parser.add_argument("--hide-names", action="store_true", help="start with names hidden")
    parser.add_argument(
        "--no-browser", dest="browser", action="store_false", help="only print the address"
    )


def run(args: argparse.Namespace) -> int:
    import threading
    import webbrowser

    from grader.review.server import open_review

    review = open_review(course_of(args), args.id, port=args.port, hide_names=args.hide_names)
    with review as (server, address), suppress(KeyboardInterrupt):
        print(f"Open {address}\nEach change is saved at once. Ctrl-C ends the review.", flush=True)
        if args.browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve_forever()
    return 0
