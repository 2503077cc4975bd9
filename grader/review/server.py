"""Serve the review on this machine's loopback address."""

import logging
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from werkzeug.serving import BaseWSGIServer, make_server

from grader.gradebook import Gradebook
from grader.model import Course, GraderError
from grader.review.app import create_app
from grader.review.desk import Desk
from grader.review.publisher import Publisher

_LOOPBACK = "127.0.0.1"


@contextmanager
def open_review(
    course: Course, id: str, *, port: int = 0, hide_names: bool = False
) -> Iterator[tuple[BaseWSGIServer, str]]:
    """The server, listening but not yet serving, and the address to open."""
    if not course.gradebook.exists():
        raise GraderError(f"There is no {course.gradebook}. Run `grader grade {id} SOURCE` first.")
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # Its log would repeat the token.
    token = secrets.token_urlsafe(24)
    with Gradebook(course.gradebook) as book:
        book.outline(id)
        with _listen(port) as listener, Publisher(course, id) as publisher:
            app = create_app(course, Desk(book, id), token, publisher.changed, hide_names)
            port = listener.getsockname()[1]
            with make_server(_LOOPBACK, port, app, threaded=True, fd=listener.fileno()) as server:
                yield server, f"http://{_LOOPBACK}:{port}/{token}/"


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise GraderError(f"Port {port} cannot be used ({error}). Choose another --port.") from None
