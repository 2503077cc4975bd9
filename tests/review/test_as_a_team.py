"""Several markers in browsers of their own, directly and behind an HTTPS proxy."""

import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect
from reviewing import rows, running_review, tab
from support import REPOSITORY, make_course, run_grader

from grader.gradebook import Gradebook

SPEC = '''
    """Lines"""
    from grader import written
    why = written(points=3, statement="Why?")
'''
KEYS = [str(key) for key in range(11, 20)]


def sees(page, key):
    expect(page.locator("#answer .written")).to_contain_text(f"Answer {key}.")


def test_three_markers_collide_undo_and_outlast_a_restart(browser, tmp_path):
    course = make_course(tmp_path, "lines", spec=SPEC, solution="")
    for key in KEYS:
        (folder := tmp_path / "class" / f"Sample {key}_{key}_assignsubmission_file").mkdir(
            parents=True
        )
        (folder / "lines.py").write_text(f'why = "Answer {key}."')
    (tmp_path / "worksheet.csv").write_text(
        "Identifier,Full name,Status,Grade,Maximum grade,Last modified (grade),Feedback comments\n"
        + "".join(f"Participant {key},Sample {key},Submitted,,3.00,-,\n" for key in KEYS)
    )
    run = run_grader("grade", "lines", "class", "--roster", "worksheet.csv", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    team = ("--markers", "rui,eva,ivo")

    with ExitStack() as tabs:
        with running_review(tmp_path, *team, stop=signal.SIGKILL) as addresses:
            pages = []
            for address, key in zip(addresses.values(), KEYS, strict=False):
                pages.append(tabs.enter_context(tab(browser, f"{address}question/why")))
                sees(pages[-1], key)
            rui, eva, ivo = pages

            # Eva opens Rui's answer, and he marks it first. She adds her points to his comment.
            eva.keyboard.press("k")
            expect(eva.locator("#answer")).to_contain_text("rui has this open")
            rui.keyboard.type("cWell put.")
            rui.keyboard.press("Escape")
            rui.keyboard.type("p2\n")
            sees(rui, "12")
            eva.keyboard.type("p0,5\nf\nf")
            expect(eva.locator("#conflict")).to_contain_text(
                re.compile("rui.*2 of 3.*Well put", re.S)
            )
            eva.get_by_role("button", name="Apply my change").click()
            expect(eva.locator("#score")).to_have_text("0.5")
            expect(eva.locator("#comment")).to_have_value("Well put.")

            # Ivo meets Rui on 12, and leaves it as Rui has it.
            ivo.keyboard.press("k")
            sees(ivo, "12")
            rui.keyboard.press("f")
            expect(rui.locator("#score")).to_have_text("3")
            ivo.keyboard.press("0")
            ivo.get_by_role("button", name="Keep this").click()
            expect(ivo.locator("#score")).to_have_text("3")

            # Eva's undo brings Rui's 2 back, and leaves his later mark on 12 alone.
            expect(eva.locator("#undo")).to_have_text("Undo mark on why for Sample 11")
            for key, score in [("u", "2"), ("U", "0.5"), ("u", "2")]:
                eva.keyboard.press(key)
                expect(eva.locator("#score")).to_have_text(score)
            ivo.keyboard.press("Enter")
            sees(ivo, "13")

        ivo.keyboard.type("p1\n")
        expect(ivo.locator("#notice")).to_contain_text("not saved")
        with running_review(tmp_path, *team) as again:
            assert again == addresses
            ivo.keyboard.press("Enter")
            sees(ivo, "14")
            rui.keyboard.press("Enter")
            sees(rui, "15")
            eva.keyboard.press("Enter")
            sees(eva, "16")
            given = {"11": 2, "12": 3, "13": 1}
            for left in (3, 0):  # All three at once, twice over.
                for page, points in zip(pages, (1.5, 2.5, 0.25), strict=True):
                    key = re.search(r"\d+", page.inner_text("#answer .written"))[0]
                    assert key not in given
                    given[key] = points
                    page.keyboard.type(f"p{points}\n")
                for page in pages:
                    page.evaluate("turn")
                assert len(KEYS) - len(given) == left
            rui.goto(addresses["rui"])
            expect(rui.locator("#markers tbody tr")).to_have_text(
                [
                    re.compile(r"rui44, mean 2\b"),
                    re.compile("eva22, mean 2.5"),
                    re.compile("ivo33, mean 0.5"),
                ]
            )

    export = run_grader("export", "lines", "--to", "moodle", cwd=tmp_path)
    assert export.returncode == 0, export.stderr
    worksheet = rows(course.results("lines") / "moodle" / "worksheet.csv")
    assert {row["Identifier"].split()[1]: float(row["Grade"]) for row in worksheet} == given
    assert "Well put." in (course.results("lines") / "feedback" / "11.html").read_text("utf-8")


def test_a_withdrawn_address_stops_working_at_once(browser, course):
    with running_review(course.root, "--markers", "rui") as at, tab(browser, at["rui"]) as page:
        assert run_grader("review", "lines", "--withdraw", "rui", cwd=course.root).returncode == 0
        assert page.reload().status == 403 and "withdrawn" in page.content()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def nginx(folder, port, review_port):
    """The manual's own server block, on loopback and with a certificate made for the test."""
    manual = (REPOSITORY / "docs" / "markers.md").read_text("utf-8")
    block = re.search(r"```nginx\n(.*?)```", manual, re.S)[1]
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}").replace(
        ":8000", f":{review_port}"
    )
    block = re.sub(r"/etc/\S*/", f"{folder}/", block)
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run([*certify.split(), *files], cwd=folder, check=True, capture_output=True)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{{scratch}{block}}}"
    )
    command = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
    with subprocess.Popen(command) as server:
        try:
            while not (folder / "pid").exists():  # It is written once nginx listens.
                assert server.poll() is None
                time.sleep(0.02)
            yield
        finally:
            server.terminate()


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not on PATH")
@pytest.mark.parametrize("path", ["", "/lines"])
def test_behind_an_https_proxy(browser, course, tmp_path, path):
    with Gradebook(course.gradebook) as book:
        book.keep_files("a", {"a.docx": b"handed in"})
    port, review_port = free_port(), free_port()
    public = f"https://localhost:{port}{path}"
    options = ("--markers", "rui", "--port", review_port, "--public-url", public)
    with (
        running_review(course.root, *options) as addresses,
        nginx(tmp_path, port, review_port),
        tab(browser, addresses["rui"], ignore_https_errors=True) as page,
    ):
        page.get_by_role("link", name="why").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="a.docx", exact=True).click()
        assert download.value.path().read_bytes() == b"handed in"
        page.locator("#position").click()
        page.keyboard.type("f\n")
        sees(page, "b")
        assert page.url.startswith(f"{public}/")
    assert rows(course.results("lines") / "grades.csv")[0]["total"] == "5"
