"""Give a marker the files that were handed in, so that none can act as the review's own page."""

import io
import secrets
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from flask import Blueprint, abort, g, redirect, request, send_file
from itsdangerous import BadData, URLSafeTimedSerializer
from werkzeug import Response

from grader.model import GraderError
from grader.program import names
from grader.review.markers import Markers
from grader.review.state import ClassState, handle_of

# No other type is ever sent. HTML and SVG can hold scripts, so they are downloads.
_SHOWN_BY_BROWSERS = {
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
_TEXT = (".txt", ".md", ".tex", ".csv", ".tsv", ".json", ".toml", ".yml", ".yaml")
_TICKET_SECONDS = 3600  # A browser asks again when its reader saves or prints the file.


@dataclass(frozen=True)
class HandedIn:
    """One file of a student's newest submission."""

    fingerprint: str
    path: str
    name: str  # The path, or only a number and the extension if names are hidden.
    size: int
    id: str  # The student's handle and the file's number, for addresses.

    @property
    def shown_as(self) -> Literal["pdf", "picture", "text", "download"]:
        suffix = _suffix(self.path)
        if suffix in _SHOWN_BY_BROWSERS:
            return "pdf" if suffix == ".pdf" else "picture"
        return "text" if names.is_program(self.path) or suffix in _TEXT else "download"


def handed_in(state: ClassState, key: str, hide_names: bool) -> list[HandedIn]:
    """The student's files, in the order of their paths."""
    fingerprint = state.latest[key].fingerprint if key in state.latest else ""
    return [
        HandedIn(
            fingerprint,
            path,
            f"File {number}{_suffix(path)}" if hide_names else path,
            size,
            f"{handle_of(key)}/{number}",
        )
        for number, (path, size) in enumerate(state.book.files(fingerprint).items(), 1)
    ]


def find_file(state: ClassState, handle: str, number: int, hide_names: bool) -> HandedIn:
    """The file whose `id` is `handle/number`."""
    files = handed_in(state, state.key(handle), hide_names)
    if not 1 <= number <= len(files):
        raise GraderError("There is no such file. Go back to the overview.")
    return files[number - 1]


def file_routes(state: ClassState, markers: Markers, prefix: str) -> Blueprint:
    """A PDF's script can read its own address, so that holds a ticket and never the token."""
    routes = Blueprint("files", __name__)
    tickets = URLSafeTimedSerializer(secrets.token_bytes(32))

    @routes.get("/<token>/file/<handle>/<int:number>")
    def issue(handle: str, number: int) -> Response:
        ticket = tickets.dumps([g.marker.name, handle, number, "download" in request.args])
        return redirect(f"{prefix}/file/{ticket}")

    @routes.get("/file/<ticket>")
    def send(ticket: str) -> Response:
        try:
            name, handle, number, download = tickets.loads(ticket, max_age=_TICKET_SECONDS)
        except BadData:
            abort(403, "This link has expired. Open the file again from the student's page.")
        if not markers.is_admitted(marker := markers.by_name[name]):
            abort(403, "This address has been withdrawn.")
        with state.current():
            file = find_file(state, handle, number, marker.hide_names)
            content = state.book.file(file.fingerprint, file.path)
        media_type = None if download else _SHOWN_BY_BROWSERS.get(_suffix(file.path))
        response = send_file(
            io.BytesIO(content),
            media_type or "application/octet-stream",
            as_attachment=not media_type,
            download_name=names.base(file.name),
        )
        # Browsers show a PDF in a viewer of their own, which does not start in a sandbox.
        confined = "" if media_type == "application/pdf" else "; sandbox"
        response.headers["Content-Security-Policy"] = f"frame-ancestors 'self'{confined}"
        return response

    return routes


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()
