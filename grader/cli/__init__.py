"""The command line: arguments and exit codes. Each command imports its work only when run."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from grader import __version__

# Each module has `register(commands)`, and sets `run(args) -> int` as its parsers' default.
_COMMANDS = "new import build audit translate grade check review drop export sync doctor"
_ONLY_CHECK = (
    "grader: this copy came from a handout, and has only `grader check`. "
    "For the instructor's commands, install Gabarito itself again.\n"
)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="grader", description="Gabarito grades numerical homework."
    )
    parser.add_argument("--version", action="version", version=f"gabarito {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    absent = [name for name in _COMMANDS.split() if not find_spec(f"grader.cli.{name}")]
    for name in _COMMANDS.split():
        if name not in absent:
            import_module(f"grader.cli.{name}").register(commands)
    if (typed := sys.argv[1:] if argv is None else argv) and typed[0] in absent:
        parser.exit(2, _ONLY_CHECK)
    args = parser.parse_args(argv)

    # Start-up is nearly all imports, which make no garbage worth looking for so often.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # Nor is it worth collecting all that they made, just to exit.
    # The cores are shared out by process. NumPy's own threads would only spin, waiting for work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if getattr(args, "opens_runner", False):
        from grader.confine.launching import launch_ahead

        launch_ahead()
    from grader.model import GraderError
    from grader.model.files import ready_for_any_text

    ready_for_any_text(sys.stdout)
    ready_for_any_text(sys.stderr)
    try:
        return int(args.run(args))
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (GraderError, OSError) as error:
        print(f"grader: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("grader: interrupted. Run the same command again to go on.", file=sys.stderr)
        return 130
