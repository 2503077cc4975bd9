"""The warm server: imports libraries once, then forks a keeper for each judge that asks."""

import json
import os
import socket
import sys

from grader.confine.confinement import Confinement
from grader.confine.keeper import keep
from grader.confine.kernel import Unavailable, adopt_orphans
from grader.session.processes import end_descendants, remove_folder
from grader.worker.start_method import fork_by_default
from grader.worker.unset_entries import zero_unset_entries
from grader.worker.warm import warm


def main() -> None:
    """Until it says that it is ready, a failure ends it, with the cause on its standard error."""
    control = socket.socket(fileno=int(sys.argv[1]))
    home = sys.argv[2]
    try:
        adopt_orphans()
        settings = json.loads(control.recv(1 << 20) or "null")
        confinement = Confinement(**settings) if settings else None
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # No worker may inherit that file.
        control.send(b"ready")
        _serve(control, confinement)
    except Unavailable as error:
        sys.exit(str(error))
    finally:  # However the grader ended, its end of `control` has closed.
        end_descendants()
        remove_folder(home)
    os._exit(0)


def _serve(control: socket.socket, confinement: Confinement | None) -> None:
    fork_by_default()
    zero_unset_entries()
    warm(["numpy"])
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 1 << 16, 1)
        if not message:
            return
        warm(json.loads(message))
        for descriptor in descriptors:
            with socket.socket(fileno=descriptor) as judge:
                if os.fork() == 0:
                    try:
                        control.close()
                        keep(judge, confinement)
                    finally:
                        os._exit(0)
