"""Ways to use `grader review` in a test: by its HTTP requests, or as a process with browsers."""

import csv
import signal
import subprocess
import sys
from contextlib import contextmanager

from grader.review.state import handle_of

OURS = {"Origin": "http://localhost"}


class Client:
    """Does through HTTP what one marker's page does."""

    def __init__(self, app, token):
        self.http, self.root = app.test_client(), f"/{token}"

    def get(self, path, **options):
        return self.http.get(f"{self.root}/{path}", **options)

    def post(self, path, **form):
        return self.http.post(f"{self.root}/{path}", json=form, headers=OURS)

    def answer(self, task="why", key="ana"):
        return self.get(f"answer/{task}/{handle_of(key)}").json

    def mark(self, task, key="ana", shown=None, **fields):
        form = shown or self.answer(task, key)["form"]
        return self.post(f"answer/{task}/{handle_of(key)}", **form | fields)

    def rubric(self, *items, **fields):
        fields.setdefault("revision", self.answer()["rubric_revision"])
        items = [dict(zip(("text", "points", "number"), item, strict=False)) for item in items]
        return self.post("rubric/why", items=items, **fields)

    def offered(self, act):
        return self.get("steps").json[act]

    def undo(self, act="undo"):
        return self.post(f"{act}/{self.offered(act)['id']}")


@contextmanager
def running_review(root, *options, stop=signal.SIGINT):
    """The addresses that the command printed, by the first word of their lines."""
    command = [sys.executable, "-m", "grader", "review", "lines", *map(str, options)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=root, **pipes) as server:
        try:
            addresses = {}
            while "://" in (line := server.stdout.readline()):
                addresses[line.split()[0].rstrip(":")] = line.split()[1]
            yield addresses
        finally:
            server.send_signal(stop)
            said = server.communicate(timeout=60)[1]
    assert said == ""


@contextmanager
def tab(browser, address, **options):
    """A browser of its own, in which no script may fail."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    with browser.new_context(**options) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        yield page
    assert errors == []


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
