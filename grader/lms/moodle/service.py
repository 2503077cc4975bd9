"""Calls to Moodle's web services, and files to and from them."""

from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from grader.lms.moodle import replies
from grader.lms.remote import RemoteFile
from grader.lms.web import HttpReply, Web

_ADVICE = {
    "invalidtoken": " Check MOODLE_TOKEN.",
    "accessexception": " The token's service must allow {function}.",
    "userisfilteredout": " Clear the filters of the assignment's table of submissions.",
}

T = TypeVar("T")


class Service:
    """One Moodle site."""

    def __init__(self, web: Web) -> None:
        self._web = web

    def upload(self, draft: int, folder: str, name: str, content: bytes) -> int:
        """Add a file to a draft area, or to a new one if `draft` is 0. Returns the area."""
        reply = self._web.send(
            "POST",
            f"{self._web.site}/webservice/upload.php",
            form={"filearea": "draft", "itemid": str(draft), "filepath": folder},
            files={"file": (name, content)},
        )
        self._raise_fault(reply)
        upload = self._web.decode(reply, tuple[replies.DraftUpload])[0]
        if upload.error:
            raise self._web.refusal(upload.error)
        return upload.itemid

    def call(self, function: str, shape: type[T], **arguments: Any) -> T:
        """The reply of `function`, decoded as `shape`."""
        form = _flatten(arguments) | {
            "wsfunction": function,
            "moodlewsrestformat": "json",
            # Texts exactly as stored, so that a comment can be sent back unchanged.
            "moodlewssettingraw": "1",
            "moodlewssettingfileurl": "0",
        }
        url = f"{self._web.site}/webservice/rest/server.php"
        reply = self._web.send("POST", url, form=form, token="wstoken")
        self._raise_fault(reply, function)
        return self._web.decode(reply, shape)

    def _raise_fault(self, reply: HttpReply, function: str = "file transfer") -> None:
        """Moodle's errors come with HTTP 200."""
        with suppress(msgspec.DecodeError, UnicodeError):
            fault = msgspec.json.decode(reply.body, type=replies.ServiceError)
            advice = _ADVICE.get(fault.errorcode, "").format(function=function)
            raise self._web.refusal(f"{fault.message or fault.error} ({fault.errorcode}).{advice}")

    def download(self, file: RemoteFile, limit: int) -> bytes:
        """Raises Refused if it is over `limit` bytes."""
        # By POST, because a token in the address would reach the server's logs.
        method = "POST" if self._web.is_home(file.url) else "GET"
        reply = self._web.follow(self._web.send(method, file.url, limit=limit), limit)
        if len(reply.body) != file.size:
            self._raise_fault(reply)
            raise self._web.refusal(f"{len(reply.body)} bytes for a file of {file.size}")
        return reply.body


def _flatten(value: Any, name: str = "") -> dict[str, str]:
    """Nested values as the bracketed form fields that PHP reads."""
    if not isinstance(value, dict | list):
        return {name: str(value)}
    fields: dict[str, str] = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        fields |= _flatten(item, f"{name}[{key}]" if name else str(key))
    return fields
