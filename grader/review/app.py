"""The review's addresses: pages to read, and changes sent as JSON."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from flask import Blueprint, Flask, Response, request
from werkzeug.exceptions import HTTPException

from grader.gradebook import Judgement, RubricItem
from grader.model import Course, GraderError
from grader.review.desk import Desk, MarkForm, handle_of
from grader.review.guard import guard
from grader.review.views import Views

_Form = TypeVar("_Form")


class RubricForm(msgspec.Struct):
    text: str
    points: str = ""
    number: int | None = None


class CommentForm(msgspec.Struct):
    way: str
    text: str


def create_app(
    course: Course, desk: Desk, token: str, changed: Callable[[], None], hide_names: bool = False
) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 1 << 20
    guard(app, token)
    views = Views(course, desk, f"/{token}", hide_names)
    app.register_blueprint(_pages(views), url_prefix=views.root)
    app.register_blueprint(_changes(views, changed), url_prefix=views.root)

    @app.errorhandler(GraderError)
    @app.errorhandler(HTTPException)
    def refuse(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return Response(error.description, error.code, mimetype="text/plain")
        return Response(str(error), 400, mimetype="text/plain")

    return app


def _pages(views: Views) -> Blueprint:
    pages = Blueprint("pages", __name__)
    pages.get("/")(views.overview)
    pages.get("/question/<name>")(views.question)
    pages.get("/answer/<name>/<handle>")(views.answer)
    pages.get("/groups/<name>")(views.groups)
    pages.get("/student/<handle>")(views.student)
    pages.get("/feedback/<handle>")(views.feedback)
    return pages


def _changes(views: Views, changed: Callable[[], None]) -> Blueprint:
    changes, desk = Blueprint("changes", __name__), views.desk

    @changes.after_request
    def publish(response: Response) -> Response:
        if response.status_code == 200:
            changed()
        return response

    @changes.post("/answer/<name>/<handle>")
    def mark(name: str, handle: str) -> dict[str, Any]:
        desk.mark(name, desk.key(handle), _form(MarkForm))
        return views.answer(name, handle)

    @changes.post("/rubric/<name>")
    def rubric(name: str) -> dict[str, Any]:
        form = _form(RubricForm)
        desk.set_rubric_item(name, form.number, form.text, form.points)
        return {}

    @changes.post("/groups/<name>")
    def comment(name: str) -> dict[str, Any]:
        form = _form(CommentForm)
        desk.comment_on_group(name, form.way, form.text)
        return {}

    @changes.post("/names")
    def names() -> dict[str, Any]:
        views.hide_names = not views.hide_names
        return {}

    @changes.post("/undo/<int:step>")
    def undo(step: int) -> dict[str, str]:
        """Answers with the place where the marker will see what was undone."""
        change = desk.book.undo(desk.id, step)[0]
        if isinstance(change, RubricItem):
            return {"path": f"{views.root}/question/{change.task}"}
        if not isinstance(change, Judgement):
            return {"path": f"{views.root}/groups/{change.task}"}
        handle = handle_of(change.student)
        if change.basis.written:
            return {"path": f"{views.root}/question/{change.task}", "hash": handle}
        return {"path": f"{views.root}/student/{handle}", "hash": change.task}

    return changes


def _form(type: type[_Form]) -> _Form:
    try:
        return msgspec.json.decode(request.get_data(), type=type)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise GraderError(f"The change was not understood ({error}). Reload the page.") from None
