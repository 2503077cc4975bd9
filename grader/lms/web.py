"""Requests to an LMS: the token stays on its host, and waits and retries are bounded."""

import ipaddress
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from time import monotonic, sleep
from typing import Literal, TypeVar

import httpx
import msgspec

from grader.model import MIB, GraderError

TIMEOUT = httpx.Timeout(60, connect=10)
DEADLINE = 600  # Seconds for one whole reply: the timeout alone lets it trickle for ever.
PAUSES = (1, 3, 9, 27)
LONGEST_PAUSE = 120
REDIRECTS = 5
REPLY_LIMIT = 256 * MIB

T = TypeVar("T")


class Refused(GraderError):
    """The LMS answered no. Other requests may still work."""


class Unreachable(GraderError):
    """No answer came, so what was asked may or may not have been done."""


@dataclass(frozen=True)
class HttpReply:
    status: int
    body: bytes
    location: str | None  # The `Location` header, made absolute.
    next: str | None  # The next page.
    retry_after: float


def is_loopback(url: httpx.URL) -> bool:
    try:
        return ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


class Web:
    """One LMS site. `carrier` is how it takes the token: as a header, or as a form field."""

    def __init__(self, site: str, variable: str, carrier: Literal["header", "form"]) -> None:
        self.site = site
        self._home = httpx.URL(site)
        self._carrier = carrier
        self._variable = variable
        self._token = os.environ.get(variable, "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise GraderError(f"Put your access token, and nothing else, in {variable}.")
        self._check(site)
        # A proxy named in the environment would see a plain-http request, token and all.
        self._client = httpx.Client(timeout=TIMEOUT, trust_env=not is_loopback(self._home))

    def close(self) -> None:
        self._client.close()

    def is_home(self, url: str) -> bool:
        return _origin(self._check(url)) == _origin(self._home)

    def refusal(self, text: str) -> Refused:
        """An error that quotes the server, which may have echoed the token."""
        return Refused(f"{self._home.host} said: {text.replace(self._token, '[token]')[:300]}")

    def send(
        self,
        method: str,
        url: str,
        *,
        form: Mapping[str, str] | None = None,
        files: Mapping[str, tuple[str, bytes]] | None = None,
        token: str | None = "token",
        repeatable: bool = True,
        limit: int = REPLY_LIMIT,
    ) -> HttpReply:
        """Make one request, following no redirect. `token` names its form field; None omits it.

        One that is not `repeatable` is sent again only when it surely had no effect.
        """
        headers, data = {}, dict(form or {})
        if self.is_home(url) and token:
            if self._carrier == "header":
                headers["Authorization"] = f"Bearer {self._token}"
            elif method == "POST":
                data[token] = self._token
        request = self._client.build_request(
            method, url, headers=headers, data=data or None, files=files
        )
        for pause in (*PAUSES, None):
            asked = 0.0
            try:
                reply = self._exchange(request, limit)
            except httpx.HTTPError as error:
                cause = f"{type(error).__name__}: {error}".replace(self._token, "[token]")
                harmless = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            else:
                harmless = reply.status == 429 or (
                    reply.status == 403 and b"Rate Limit Exceeded" in reply.body
                )
                if not harmless and reply.status < 500:
                    return self._accepted(reply)
                cause = "too many requests" if harmless else f"HTTP {reply.status}"
                asked = reply.retry_after
            if pause is None or not (repeatable or harmless):
                break
            sleep(min(max(pause, asked), LONGEST_PAUSE))
        raise Unreachable(
            f"{request.url.host} gave no usable answer ({cause}). "
            "Run the same command again to go on."
        )

    def follow(self, reply: HttpReply, limit: int = REPLY_LIMIT) -> HttpReply:
        """Follow redirects, which lead to wherever the site keeps its files."""
        for _ in range(REDIRECTS):
            if reply.status < 300 or reply.location is None:
                return reply
            reply = self.send("GET", reply.location, limit=limit)
        raise self.refusal("too many redirects")

    def decode(self, reply: HttpReply, shape: Callable[..., T]) -> T:
        if reply.status >= 300:
            raise self.refusal("a redirect. Use the address that your browser ends up at.")
        try:
            value: T = msgspec.json.decode(reply.body, type=shape, strict=False)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise self.refusal(f"something that is not the API's answer ({error})") from None
        return value

    def _check(self, address: str) -> httpx.URL:
        try:
            url = httpx.URL(address)
        except httpx.InvalidURL:
            raise self.refusal("an address that is not valid") from None
        local = url.scheme == "http" and is_loopback(url) and is_loopback(self._home)
        if url.scheme != "https" and not local:
            raise Refused(f"{url.host} must be reached by https://, or others could listen in.")
        if _origin(url) != _origin(self._home) and self._token in address:
            raise Refused(f"{self._home.host} asked to send your token to {url.host}; it was not.")
        return url

    def _accepted(self, reply: HttpReply) -> HttpReply:
        if reply.status < 400:
            return reply
        advice = f" Check {self._variable} and its rights." if reply.status in (401, 403) else ""
        text = "" if reply.body.lstrip().startswith(b"<") else reply.body.decode(errors="replace")
        raise self.refusal(f"HTTP {reply.status}.{advice} {text}".strip())

    def _exchange(self, request: httpx.Request, limit: int) -> HttpReply:
        deadline = monotonic() + DEADLINE
        response = self._client.send(request, stream=True)
        try:
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > (limit if response.is_success else MIB):
                    raise Refused(f"The file is over the limit of {limit / MIB:.3g} MiB.")
                if monotonic() > deadline:
                    raise httpx.ReadTimeout(f"not finished after {DEADLINE} s")
        finally:
            response.close()
        location = response.headers.get("location")
        after = response.headers.get("retry-after", "")
        return HttpReply(
            response.status_code,
            bytes(body),
            location and str(request.url.join(location)),
            response.links.get("next", {}).get("url"),
            float(after) if after.isdecimal() else 0,
        )
