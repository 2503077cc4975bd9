"""The warm server: imports libraries once, then forks a keeper for each judge that asks."""

import json
import os
import socket
import sys

from grader.confine.confinement import Confinement, Unavailable, prctl
from grader.confine.keeper import PR_SET_CHILD_SUBREAPER, keep
from grader.session.processes import end_descendants, remove_folder
from grader.worker.warm import warm


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    home = sys.argv[2]
    try:
        prctl(PR_SET_CHILD_SUBREAPER, 1)
        _serve(control)
    finally:  # However the grader ended, its end of `control` has closed.
        end_descendants()
        remove_folder(home)
    os._exit(0)


def _serve(control: socket.socket) -> None:
    confinement, problem = None, ""
    try:
        if settings := json.loads(control.recv(1 << 20) or "null"):
            confinement = Confinement(**settings)
    except Unavailable as error:
        problem = str(error)
    warm(["numpy"])
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 1 << 16, 1)
        if not message:
            return
        warm(json.loads(message))
        for descriptor in descriptors:
            with socket.socket(fileno=descriptor) as judge:
                if problem:
                    judge.recv(1 << 16)
                    judge.send(json.dumps({"error": problem}).encode())
                elif os.fork() == 0:
                    try:
                        control.close()
                        keep(judge, confinement)
                    finally:
                        os._exit(0)
