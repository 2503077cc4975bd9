"""`python -m grader.batch.autograder prepare|run FOLDER`, inside an LMS's container."""

import sys
from pathlib import Path

from grader.classroom.autograder import Autograder
from grader.model import GraderError


def main(step: str, root: str) -> None:
    autograder = Autograder(Path(root))
    try:
        {"prepare": autograder.prepare, "run": autograder.run}[step]()
    except GraderError as error:
        sys.exit(f"grader: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
