"""The course's Portuguese is whole, and keeps the English text's code and maths."""

import re
import shutil

import pytest
from babel.messages.pofile import read_po
from support import REPOSITORY

from grader.cli import main

IDS = ["projections", "pseudoinverse", "housing", "descent"]


@pytest.mark.parametrize("id", IDS)
def test_nothing_is_left_to_translate(id, tmp_path, capsys):
    for folder in ("assignments", "solutions"):
        shutil.copytree(REPOSITORY / folder / id, tmp_path / folder / id)
    assert main(["translate", id, "--lang", "pt-BR", "--course", str(tmp_path)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [", 0 to translate" in line for line in lines] == [True, True]


def code_and_maths(text):
    return set(re.findall(r"`[^`]+`|\$[^$]+\$", " ".join(text.split())))


@pytest.mark.parametrize("id", IDS)
@pytest.mark.parametrize("folder", ["assignments", "solutions"])
def test_code_and_maths_are_the_same_in_both_languages(folder, id):
    with (REPOSITORY / folder / id / "locale/pt_BR.po").open("rb") as file:
        entries = [entry for entry in read_po(file) if entry.id]
    assert len(entries) >= 10
    for entry in entries:
        assert entry.string != entry.id
        assert code_and_maths(entry.string) == code_and_maths(entry.id)
