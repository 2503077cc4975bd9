"""Pictures of Markdown cells, from a notebook's file to the page."""

import base64
import io
import json

import numpy as np
import pytest
from intake_support import WORK, handed_in
from PIL import Image

from grader.model import RanCell
from grader.pages.notebook import IMAGE_BUDGET, notebook

DOT = base64.b64encode(b"a dot").decode()
DRAWN = f'src="data:image/png;base64,{DOT}"'


def shown(tmp_path, source, attachments=None, files=()):
    cells = [
        {"cell_type": "code", "source": WORK},
        {"cell_type": "markdown", "source": source, "attachments": attachments},
    ]
    program = handed_in(tmp_path, {"work/hw.ipynb": json.dumps({"cells": cells}), **dict(files)})
    cell = program.cells[1]
    return notebook((RanCell(kind="markdown", source=cell.source, pictures=cell.pictures),)).cells[
        0
    ]


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("![image.png](attachment:image.png)", "image.png"),
        ("![a](attachment:Captura%20de%20tela.png)", "Captura de tela.png"),
        ('<img src="attachment:a b.png" width="300">', "a b.png"),
        (f"![a](data:image/png;base64,{DOT})", None),
        (f"<img src='data:image/png;base64,{DOT}'/>", None),
        ("![a](figures/my%20dot.png)", None),
        ('![a](./figures/my%20dot.png "Title")', None),
        ('<img src="../work/figures/my dot.png">', None),
    ],
)
def test_a_picture_is_drawn_where_it_is_named(tmp_path, source, name):
    attachments = name and {name: {"image/png": [DOT[:4], DOT[4:]]}}
    files = {"work/figures/my dot.png": b"a dot"}
    html = shown(tmp_path, f"Before {source} after.", attachments, files).html
    assert html.count("<img") == 1 and "&lt;img" not in html
    assert html.index("Before") < html.index(DRAWN) < html.index("after.")


def test_an_attachment_that_the_text_does_not_name_comes_after_it(tmp_path):
    html = shown(tmp_path, "Text.", {"a.png": {"image/png": DOT}}).html
    assert html.index("Text.") < html.index(DRAWN)


@pytest.mark.parametrize(
    "attachments",
    [[], "a", {"a": None}, {"a": {"image/png": "A"}}, {"a": {"text/html": DOT}}],
)
def test_a_broken_attachment_costs_only_the_picture(tmp_path, attachments):
    html = shown(tmp_path, "![lost](attachment:a) ![far](http://a.test/a.png)", attachments).html
    assert "[lost]" in html and "[far]" in html and "<img" not in html and "a.test" not in html


def test_a_photograph_is_made_small_enough_for_the_page_and_stays_upright(tmp_path):
    grain = np.random.default_rng(0).integers(200, 256, (1500, 2000), dtype=np.uint8)
    photo, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6  # Taken with the phone upright.
    Image.fromarray(grain).save(photo, "JPEG", quality=95, exif=exif)
    assert photo.tell() > IMAGE_BUDGET
    html = shown(tmp_path, "![](a.jpg)", files={"work/a.jpg": photo.getvalue()}).html
    encoded = str(html).partition("base64,")[2].partition('"')[0]
    assert Image.open(io.BytesIO(base64.b64decode(encoded))).size == (1050, 1400)


def test_a_picture_with_no_room_is_said_to_be_left_out(tmp_path):
    cell = shown(tmp_path, "![big](a.png)", files={"work/a.png": bytes(2 * IMAGE_BUDGET)})
    assert "[big]" in cell.html and cell.outputs == [("omitted", "")]
