"""The keeper: forks one worker at a time, bounds its forks, and kills its whole tree.

It is given a folder, limits and a socket that it never reads, so no submission and no secret is
in the memory that the next worker inherits.
"""

import errno
import fcntl
import json
import os
import resource
import select
import signal
import socket
import struct
import tempfile
from contextlib import suppress
from typing import Any, NoReturn

import psutil

from grader.confine.confinement import Confinement
from grader.confine.kernel import adopt_orphans, die_with_parent
from grader.session.environment import home_variables
from grader.session.processes import descendants, end_descendants, remove_folder, threads
from grader.worker.faults import memory_headroom
from grader.worker.serve import serve
from grader.worker.warm import warm

_CLONE_THREAD = 0x10000
_THREADS_PER_PROCESS = 8
# struct seccomp_notif and seccomp_notif_resp, with their ioctls, from linux/seccomp.h.
_QUESTION, _RECEIVE = struct.Struct("=QIIiIQ6Q"), 0xC0502100
_ANSWER, _SEND = struct.Struct("=QqiI"), 0xC0182101


def keep(judge: socket.socket, confinement: Confinement | None) -> None:
    """Serve one judge until it hangs up."""
    adopt_orphans()
    while True:
        message, descriptors, _, _ = socket.recv_fds(judge, 1 << 16, 1)
        if not descriptors:
            return
        order = json.loads(message)
        try:
            _run(judge, order, descriptors[0], confinement)
        finally:
            end_descendants()
            if confinement:
                confinement.tidy(order["folder"])
            remove_folder(order["folder"])
        judge.send(b"{}")


def _run(judge: socket.socket, order: Any, channel: int, confinement: Confinement | None) -> None:
    warm(order["libraries"])
    memory = psutil.Process().memory_info()
    order["memory"] += memory.data + memory_headroom(order["memory"])
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    worker = os.fork()
    if worker == 0:
        judge.close()
        ours.close()
        _become_worker(theirs, order, channel, confinement)
    theirs.close()
    os.close(channel)
    with ours:
        problem, listeners, _, _ = socket.recv_fds(ours, 4096, 1)
    try:
        error = "" if problem == b"ready" else problem.decode() or "the worker died at its start"
        started = {"keeper": os.getpid(), "worker": worker, "resident": memory.rss, "error": error}
        # Submissions that ran as one user could meet in any folder that is open to all.
        started["shareable"] = not confinement or confinement.abi > 0
        started["reaped"] = os.times().children_user + os.times().children_system
        judge.send(json.dumps(started).encode())
        _attend(judge, listeners, worker, order["processes"])
    finally:
        with suppress(ProcessLookupError):
            os.killpg(worker, signal.SIGKILL)  # Atomic, where killing one by one races with forks.
        for descriptor in listeners:
            os.close(descriptor)


def _attend(judge: socket.socket, listeners: list[int], worker: int, limit: int) -> None:
    """Until the judge says stop. Its other messages count the processes that it has parked."""
    waiting, parked = select.poll(), 0
    for descriptor in (judge.fileno(), *listeners):
        waiting.register(descriptor, select.POLLIN)
    while True:
        ready = dict(waiting.poll())
        if judge.fileno() in ready:
            if not (message := judge.recv(16)).isdigit():
                return
            parked = int(message)
            for orphan in set(descendants(os.getpid())) - {worker}:  # Its id is the group's.
                with suppress(ChildProcessError):
                    os.waitpid(orphan, os.WNOHANG)
        elif ready[listeners[0]] & select.POLLIN:
            _decide(listeners[0], worker, limit + parked)
        else:
            waiting.unregister(listeners[0])


def _decide(listener: int, worker: int, most: int) -> None:
    """Allow a fork within the limit, and a signal within the tree."""
    from grader.confine import syscalls

    with suppress(OSError):  # The caller has died meanwhile.
        question = fcntl.ioctl(listener, _RECEIVE, bytes(_QUESTION.size))
        ticket, _, _, call, _, _, first, *_ = _QUESTION.unpack(question)
        tree = descendants(os.getpid())
        if call not in map(syscalls.number, syscalls.FORKS):
            target = struct.unpack("i", struct.pack("I", first & 0xFFFFFFFF))[0]
            refusal = 0 if target in (0, -worker, *tree) else errno.EPERM
        elif call == syscalls.number("clone") and first & _CLONE_THREAD:
            count = sum(len(threads(pid)) for pid in tree)
            refusal = errno.EAGAIN if count >= most * _THREADS_PER_PROCESS else 0
        else:
            refusal = errno.EAGAIN if len(tree) >= most else 0
        fcntl.ioctl(listener, _SEND, _ANSWER.pack(ticket, 0, -refusal, not refusal))


def _become_worker(
    keeper: socket.socket, order: Any, channel: int, confinement: Confinement | None
) -> NoReturn:
    bounds = order["folder"], order["processes"]
    try:
        os.setsid()
        die_with_parent()
        os.chdir(order["folder"])
        os.environ.update(home_variables(order["folder"]))
        tempfile.tempdir = order["folder"]
        for limit, value in (
            (resource.RLIMIT_DATA, order["memory"]),
            (resource.RLIMIT_FSIZE, order["scratch"] + 1),
            (resource.RLIMIT_NOFILE, 1024),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError):  # The limit that we inherited is lower still.
                resource.setrlimit(limit, (value, value))
        listener = confinement.enter(*bounds, shared=order["shared"]) if confinement else None
        socket.send_fds(keeper, [b"ready"], [] if listener is None else [listener])
        keeper.close()
        if listener is not None:
            os.close(listener)
    except BaseException as error:
        with suppress(OSError):
            keeper.send(str(error).encode())
        os._exit(1)
    serve(
        socket.socket(fileno=channel), lambda: confinement.narrow(*bounds) if confinement else None
    )
