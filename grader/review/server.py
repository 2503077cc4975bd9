"""Serve the review with Waitress, on this machine's loopback address."""

import logging
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from waitress.server import create_server

from grader.gradebook import Gradebook
from grader.model import Course, GraderError
from grader.review.app import LARGEST_REQUEST, create_app
from grader.review.guard import LOOPBACK, PublicUrl
from grader.review.markers import Markers
from grader.review.refresher import Refresher
from grader.review.state import ClassState

_THREADS = 8  # Requests take turns at the gradebook, so more would only wait.
_CONNECTIONS = 400  # A browser keeps up to six, and Waitress's default is 100.


@dataclass(frozen=True)
class RunningReview:
    """A review that is listening."""

    addresses: dict[str, str]  # By marker; the nameless one's is under "".
    port: int
    serve: Callable[[], object]  # Answers requests until Ctrl-C.


@contextmanager
def open_gradebook(course: Course, id: str) -> Iterator[Gradebook]:
    """The course's gradebook, if the assignment `id` has been graded."""
    if not course.gradebook.exists():
        raise GraderError(f"There is no {course.gradebook}. Run `grader grade {id} SOURCE` first.")
    with Gradebook(course.gradebook) as book:
        book.outline(id)
        yield book


@contextmanager
def open_review(
    course: Course,
    id: str,
    *,
    names: Sequence[str] = (),
    port: int | None = None,
    public: PublicUrl | None = None,
    hide_names: bool = False,
) -> Iterator[RunningReview]:
    """Listen for the markers in `names`, or for one nameless marker.

    With no `port`, named markers get the one that they had last, so that their addresses hold.
    """
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever one waits.
    with open_gradebook(course, id) as book:
        if port is None:
            port = (book.recall(id, "review-port", int) if names else 0) or 0
        with _listen(port) as listener:
            port = listener.getsockname()[1]
            markers, state = Markers(book, id, names, hide_names), ClassState(book, id)
            if names:
                book.remember(id, "review-port", port)
            with Refresher(course, id) as refresher:
                server = create_server(
                    create_app(course, state, markers, refresher.changed, public),
                    sockets=[listener],
                    threads=_THREADS,
                    connection_limit=_CONNECTIONS,
                    max_request_body_size=LARGEST_REQUEST,
                    url_prefix=public.path if public else "",
                )
                base = public.origin + public.path if public else f"http://{LOOPBACK}:{port}"
                addresses = {name: f"{base}/{one.token}/" for name, one in markers.by_name.items()}
                with closing(server):
                    yield RunningReview(addresses, port, server.run)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise GraderError(
            f"Port {port} cannot be used ({error}). A review may be running already. "
            "If not, choose another --port."
        ) from None
