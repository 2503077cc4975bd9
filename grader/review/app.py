"""The review's addresses: pages to read, and changes sent as JSON."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

import msgspec
from flask import Blueprint, Flask, Response, g, request
from werkzeug.exceptions import HTTPException

from grader.model import Course, GraderError
from grader.pages.report import instructor_environment
from grader.review.editing import Conflict, Editor
from grader.review.files import file_routes
from grader.review.forms import CommentForm, MarkForm, MoveForm, RubricForm
from grader.review.guard import PublicUrl, guard
from grader.review.handing_out import Dispatcher
from grader.review.markers import Markers
from grader.review.state import ClassState
from grader.review.views import Review, Views

LARGEST_REQUEST = 1 << 20
_Form = TypeVar("_Form")
_Json = dict[str, Any]


def create_app(
    course: Course,
    state: ClassState,
    markers: Markers,
    changed: Callable[[], None],
    public: PublicUrl | None = None,
) -> Flask:
    """The review as a WSGI application. It calls `changed` after each change that it saves."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    prefix, environment = public.path if public else "", instructor_environment(course.templates)
    review = Review(course, state, markers, Dispatcher(state), environment, prefix)
    guard(app, markers, public)
    app.register_blueprint(_pages(review), url_prefix="/<token>")
    app.register_blueprint(_changes(review, changed), url_prefix="/<token>")
    app.register_blueprint(file_routes(state, markers, prefix))

    @app.errorhandler(Conflict)
    def show_conflict(conflict: Conflict) -> tuple[_Json, int]:
        return asdict(conflict), 409

    @app.errorhandler(GraderError)
    @app.errorhandler(HTTPException)
    def refuse(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return Response(error.description, error.code, mimetype="text/plain")
        return Response(str(error), 400, mimetype="text/plain")

    return app


def _pages(review: Review) -> Blueprint:
    pages = Blueprint("pages", __name__)

    def route(rule: str, view: Callable[..., Any]) -> None:
        def show(**parts: Any) -> Any:
            return view(Views(review, g.marker), **parts)

        pages.get(rule, endpoint=view.__name__, strict_slashes=False)(show)

    route("/", Views.overview)
    route("/question/<name>", Views.question)
    route("/answer/<name>/<handle>", Views.answer)
    route("/groups/<name>", Views.groups)
    route("/student/<handle>", Views.student)
    route("/feedback/<handle>", Views.feedback)
    route("/read/<handle>/<int:number>", Views.read)
    route("/similar", Views.similar)
    route("/steps", Views.steps)

    @pages.post("/open/<name>")
    def open_answer(name: str) -> _Json:
        return Views(review, g.marker).move(name, _form(MoveForm))

    @pages.post("/names")
    def toggle_names() -> _Json:
        g.marker.hide_names = not g.marker.hide_names
        return {}

    return pages


def _changes(review: Review, changed: Callable[[], None]) -> Blueprint:
    changes, state = Blueprint("changes", __name__), review.state

    @changes.after_request
    def publish(response: Response) -> Response:
        if response.status_code == 200:
            changed()
        return response

    @changes.post("/answer/<name>/<handle>")
    def mark(name: str, handle: str) -> _Json:
        form = _form(MarkForm)
        with state.lock:  # The reply's revision must be this change's, and not a colleague's next.
            with state.current(write=True):
                Editor(state, g.marker).mark(name, state.key(handle), form)
            return Views(review, g.marker).answer(name, handle)

    @changes.post("/rubric/<name>")
    def rubric(name: str) -> _Json:
        form = _form(RubricForm)
        with state.current(write=True):
            Editor(state, g.marker).set_rubric(name, form)
        return {}

    @changes.post("/groups/<name>")
    def comment(name: str) -> _Json:
        form = _form(CommentForm)
        with state.current(write=True):
            return {"form": {"revision": Editor(state, g.marker).comment_on_group(name, form)}}

    @changes.post("/<any(undo, redo):act>/<int:id>")
    def undo_or_redo(act: str, id: int) -> _Json:
        with state.current(write=True):
            editor = Editor(state, g.marker)
            step = editor.undo(id) if act == "undo" else editor.redo(id)
        return Views(review, g.marker).place_of(step)

    return changes


def _form(type: type[_Form]) -> _Form:
    try:
        return msgspec.json.decode(request.get_data(), type=type)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise GraderError(f"The change was not understood ({error}). Reload the page.") from None
