"""The token stays at home, and every wait has an end."""

import threading
import traceback
from contextlib import closing

import httpx
import pytest
from lms_servers import DROP, TOKEN, Site

from grader.lms import web
from grader.lms.web import Refused, Unreachable, Web
from grader.model import GraderError


def client(site, carrier="header"):
    return closing(Web(site.root, "CANVAS_TOKEN", carrier))


def replying(*replies):
    queue = list(replies)
    return Site(lambda request: queue.pop(0) if len(queue) > 1 else queue[0])


@pytest.mark.parametrize(
    "fault",
    [(429, b"", {}), (403, b"403 Forbidden (Rate Limit Exceeded)", {}), (502, b"", {}), DROP],
)
def test_a_passing_fault_is_retried_after_growing_pauses(fault, pauses):
    with replying(fault, fault, b"done") as site, client(site) as http:
        assert http.send("GET", site.root).body == b"done"
    assert pauses == [1, 3]


def test_retries_end_and_retry_after_is_obeyed_within_reason(pauses):
    waits = [(429, b"", {"Retry-After": wait}) for wait in ("7", "86400", "soon")]
    with replying(*waits) as site, client(site) as http:
        with pytest.raises(Unreachable, match="too many requests"):
            http.send("GET", site.root)
        assert len(site.requests) == 5
    assert pauses == [7, 120, 9, 27]


@pytest.mark.parametrize("fault", [DROP, (504, b"", {})])
def test_a_request_that_may_have_worked_is_not_repeated(fault, pauses):
    with replying((429, b"", {}), fault, b"done") as site, client(site) as http:
        with pytest.raises(Unreachable, match="same command again"):
            http.send("PUT", site.root, repeatable=False)
        assert len(site.requests) == 2


def test_a_plain_refusal_is_not_retried(pauses):
    with replying((403, b"no rights", {})) as site, client(site) as http:
        with pytest.raises(Refused, match="HTTP 403. Check CANVAS_TOKEN"):
            http.send("GET", site.root)
        assert len(site.requests) == 1


def test_a_silent_server_times_out(pauses, monkeypatch):
    monkeypatch.setattr(web, "TIMEOUT", httpx.Timeout(5, read=0.02))
    over = threading.Event()
    with Site(lambda request: (over.wait(10), DROP)[1]) as site, client(site) as http:
        with pytest.raises(Unreachable, match="ReadTimeout"):
            http.send("GET", site.root)
        over.set()


def test_a_reply_past_the_limit_is_refused():
    with replying(b"x" * 2000) as site, client(site) as http:
        assert len(http.send("GET", site.root, limit=2000).body) == 2000
        with pytest.raises(Refused, match="over the limit"):
            http.send("GET", site.root, limit=1999)


@pytest.mark.parametrize("carrier", ["header", "form"])
@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_elsewhere_goes_without_the_token(carrier, status):
    with (
        replying(b"file") as other,
        replying((status, b"", {"Location": other.root})) as site,
        client(site, carrier) as http,
    ):
        assert http.follow(http.send("POST", site.root)).body == b"file"
        http.send("POST", other.root, form={"a": "b"})
        assert site.saw_token() and not other.saw_token()


def test_a_redirect_that_itself_holds_the_token_is_not_followed():
    with (
        replying(b"file") as other,
        replying((302, b"", {"Location": f"{other.root}/?token={TOKEN}"})) as site,
        client(site) as http,
    ):
        with pytest.raises(Refused, match="it was not") as caught:
            http.follow(http.send("GET", site.root))
        assert other.requests == [] and TOKEN not in str(caught.value)


def test_redirects_end():
    with replying((302, b"", {"Location": "/"})) as site, client(site) as http:
        with pytest.raises(Refused, match="too many redirects"):
            http.follow(http.send("GET", site.root))
        assert len(site.requests) == 6


def test_a_proxy_in_the_environment_never_sees_plain_http(monkeypatch):
    with replying(b"proxy") as proxy, replying(b"site") as site:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.root)
        with client(site) as http:
            assert http.send("GET", site.root).body == b"site"


@pytest.mark.parametrize("reply", [(400, f"bad {TOKEN}".encode(), {}), f'"{TOKEN}"'.encode()])
def test_an_echoed_token_reaches_no_error_and_no_log(reply, caplog):
    caplog.set_level("DEBUG")
    with replying(reply) as site, client(site, "form") as http, pytest.raises(Refused) as caught:
        http.decode(http.send("POST", site.root), list[int])
    assert TOKEN not in "".join(traceback.format_exception(caught.value)) + caplog.text


@pytest.mark.parametrize("token", ["", "two words", "line\nbreak", "ação"])
def test_a_bad_token_is_named_and_not_shown(token, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", token)
    with replying(b"") as site, pytest.raises(GraderError) as caught:
        client(site)
    assert str(caught.value) == "Put your access token, and nothing else, in CANVAS_TOKEN."


def test_plain_http_is_for_loopback_only(monkeypatch):
    assert not web.is_loopback(httpx.URL("http://127.0.0.1.invalid"))
    monkeypatch.setattr(web, "is_loopback", lambda url: False)
    with replying(b"") as site:
        with pytest.raises(Refused, match="https"):
            client(site)
        assert site.requests == []
