"""Let only a marker's own browser tab in."""

import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, request

from grader.model import GraderError
from grader.review.markers import Markers

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class PublicUrl:
    """Where a reverse proxy shows the review to the markers."""

    origin: str
    host: str
    path: str  # Empty, or with a slash at its start and none at its end.

    @classmethod
    def parse(cls, url: str) -> "PublicUrl":
        """Read an address such as `https://marks.example.edu/lab`."""
        try:
            parts = urlsplit(url.strip())
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError:
            host = ""
        if not host or parts.scheme != "https" or parts.query or parts.fragment:
            raise GraderError(
                f"--public-url {url} must be like https://marks.example.edu. "
                "Without HTTPS, anyone on the way could read a marker's address."
            )
        origin = f"https://{host}" + (f":{port}" if port not in (None, 443) else "")
        return cls(origin, host, parts.path.rstrip("/"))


def guard(app: Flask, markers: Markers, public: PublicUrl | None) -> None:
    """Set `g.marker` from the token that an address begins with. Only our own page may write."""
    hosts = {LOOPBACK, "localhost", *([public.host] if public else [])}

    @app.before_request
    def admit() -> None:
        g.nonce = secrets.token_urlsafe(16)
        # Another site's name can be made to resolve to this machine. The port is left open,
        # so that a forwarded one works.
        if request.host.partition(":")[0].lower() not in hosts:
            abort(403, "This review is not served under that name. See --public-url.")
        origins = {f"http://{request.host}", *([public.origin] if public else [])}
        ours = request.origin in origins and request.is_json
        if request.method not in ("GET", "HEAD") and not ours:
            abort(403, "Changes are taken only from the review's own page. See --public-url.")
        if request.endpoint == "files.send":  # Its address is a signed ticket.
            return
        g.marker = markers.with_token((request.view_args or {}).pop("token", ""))
        if g.marker is None:
            abort(403, "This address is incomplete, or has been withdrawn. Ask for yours again.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.setdefault(
            "Content-Security-Policy",
            f"default-src 'none'; script-src 'nonce-{g.nonce}'; style-src 'unsafe-inline'; "
            "img-src data: 'self'; frame-src 'self'; connect-src 'self'; base-uri 'none'; "
            "form-action 'none'; frame-ancestors 'none'",
        )
        response.headers.update(
            {
                "Referrer-Policy": "same-origin",
                "Cache-Control": "no-store",
                "X-Content-Type-Options": "nosniff",
                "Cross-Origin-Resource-Policy": "same-origin",
            }
        )
        return response
