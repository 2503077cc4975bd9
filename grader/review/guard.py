"""Let only the marker's own browser tab in."""

import secrets

from flask import Flask, Response, abort, g, request


def guard(app: Flask, token: str) -> None:
    """Every address begins with `token`. Only our own page may write."""

    @app.before_request
    def admit() -> None:
        g.nonce = secrets.token_urlsafe(16)
        # Another site's name can be made to resolve to this machine. The port is left open,
        # so that a forwarded one works.
        if request.host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            abort(403)
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the whole address that `grader review` printed.")
        ours = request.origin == f"http://{request.host}" and request.is_json
        if request.method not in ("GET", "HEAD") and not ours:
            abort(403)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(
            {
                "Content-Security-Policy": f"default-src 'none'; script-src 'nonce-{g.nonce}'; "
                "style-src 'unsafe-inline'; img-src data:; connect-src 'self'; base-uri 'none'; "
                "form-action 'none'; frame-ancestors 'none'",
                "Referrer-Policy": "same-origin",
                "Cache-Control": "no-store",
                "X-Content-Type-Options": "nosniff",
                "Cross-Origin-Resource-Policy": "same-origin",
            }
        )
        return response
