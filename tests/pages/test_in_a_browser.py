import re

import numpy as np
import pytest
from pages import made
from support import REPOSITORY

from grader.gradebook import settle
from grader.grading import grade
from grader.model import GroupResult, Message, Student, Verdict
from grader.pages.feedback import Pages
from grader.program.choosing import program_at
from grader.suite import ensure

SAMPLE = REPOSITORY / "samples/projections/sample-wrong-formulas.ipynb"
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 900}
FIRST = {"en": "Fix this first", "pt-BR": "Comece por aqui"}
# The least contrast of any visible text with what is behind it, by WCAG's formula.
CONTRAST = """() => {
  const light = colour => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map(c => c / 255)
      .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = node => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour == 'rgba(0, 0, 0, 0)' ? behind(node.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll('main *')].map(node => {
    const ratio = light(getComputedStyle(node).color) / light(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture(scope="module")
def sample(shipped, runner):
    suite = ensure(shipped, "projections", runner).suite
    outline = suite.assignment.outline
    program = program_at(SAMPLE, outline, suite.assignment.limits)
    result, transcript = grade(suite, program, runner)
    return outline, program, settle(outline, Student(key="sample"), result), transcript


@pytest.fixture(scope="module", params=FIRST)
def opened(request, sample, shipped, browser, tmp_path_factory):
    outline, _, graded, transcript = sample
    pages = Pages.of(shipped, outline, request.param)
    path = pages.write(tmp_path_factory.mktemp("pages"), graded, transcript)
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda sent: requests.append(sent.url))
    page.on("console", lambda said: complaints.append(said.text))
    page.goto(path.as_uri())
    yield request.param, page, path, requests, complaints
    page.close()


def test_the_page_is_one_small_file_with_no_script_and_no_request(opened):
    lang, page, path, requests, complaints = opened
    assert (requests, complaints) == ([path.as_uri()], [])
    assert page.evaluate("[document.scripts.length, document.compatMode]") == [0, "CSS1Compat"]
    assert page.get_attribute("html", "lang") == lang
    assert len(re.sub(r'base64,[^"]*', "", path.read_text("utf-8")).encode()) < 150_000


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_the_score_and_the_first_fix_are_on_the_first_screen_and_nothing_overflows(opened, size):
    lang, page, *_ = opened
    page.set_viewport_size(size)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.text_content(".first h2") == FIRST[lang]
    for part in ".score", ".first":
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] < size["height"]
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    assert page.locator(".task math").first.bounding_box()["width"] > 0


def test_it_is_legible_in_light_in_dark_and_in_print(opened):
    _, page, *_ = opened
    papers = []
    for media, scheme in ("screen", "light"), ("screen", "dark"), ("print", "dark"):
        page.emulate_media(media=media, color_scheme=scheme)
        assert page.evaluate(CONTRAST) >= 4.5
        papers.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    page.emulate_media(media="screen", color_scheme="light")
    assert len(set(papers)) == 3 and papers[2] == "rgb(255, 255, 255)"


def test_what_is_wrong_is_marked_by_more_than_colour(opened):
    _, page, *_ = opened
    marked = page.locator(".wrong").all_text_contents()
    assert marked and all(text.startswith("✗") for text in marked)
    assert set(page.locator(".sign.none").all_text_contents()) == {"✗"}


def test_a_pasted_counterexample_gives_the_answer_that_the_page_shows(opened, sample):
    _, page, *_ = opened
    task = page.locator(".task", has=page.locator(".wrong")).first
    cells = [cell.source for cell in sample[1].cells if cell.kind == "code"]
    defining = f"def {task.locator('h3').text_content()}("
    printed = []
    session = {"print": printed.append}
    exec("import numpy as np\n" + next(cell for cell in cells if defining in cell), session)
    exec(task.locator(".paste").first.text_content(), session)
    entries = task.locator(".pair").first.locator(".grid").last.locator("td").all_text_contents()
    seen = [float(entry.lstrip("✗\xa0")) for entry in entries]
    assert seen == pytest.approx(list(printed[-1].ravel()), rel=1e-4)


def test_a_matrix_under_a_group_keeps_its_columns(browser):
    matrix = np.full((2, 3), 1.2345)
    case = made.shown(expected=matrix, got=-matrix, message=Message("Off."))
    group = GroupResult(name="wide", points=0, max=1, verdict=Verdict.WRONG, practice=case)
    task = made.outcome(examples=(made.off_line(),), groups=(group,))
    page = browser.new_page()
    page.set_content(made.render(made.graded(task)))
    page.click("text=See a case")
    cells = page.locator(".groups .grid").first.locator("td")
    widths = cells.evaluate_all("cells => cells.map(cell => cell.offsetWidth)")
    page.close()
    assert len(widths) == 6 and max(widths) - min(widths) <= 1
