"""`get_data.py`, on a made-up table."""

import importlib.util
import sys
from types import SimpleNamespace
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
from support import REPOSITORY

COLUMNS = ["MedInc", "HouseAge", "AveRooms", "AveBedrms", "MedHouseVal"]
TABLE = pd.DataFrame(
    np.random.default_rng(0).uniform(1, 9, (16_700, 6)).round(3), columns=["Population", *COLUMNS]
)
WANTED = TABLE[COLUMNS].head(16_640)


@pytest.fixture
def get_data(tmp_path, monkeypatch, capsys):
    """Runs the script on a CSV's text; gives its exit code, its errors and the table it wrote."""
    path = REPOSITORY / "assignments/housing/get_data.py"
    spec = importlib.util.spec_from_file_location("get_data", path)
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    script.TARGET = target = tmp_path / "data" / "table.csv"

    def run(text=None):
        source = tmp_path / "given.csv"
        source.write_text(text or "", encoding="utf-8", newline="")
        monkeypatch.setattr(sys, "argv", ["get_data.py"] + [str(source)] * (text is not None))
        code = script.main()
        return code, capsys.readouterr().err, pd.read_csv(target) if target.exists() else None

    return run


@pytest.mark.parametrize(
    ("title", "options"),
    [
        ("", {"index": False}),
        ("", {"index": True}),
        ("\ufeffCenso de 1990\r\n\r\n", {"sep": ";", "decimal": ",", "lineterminator": "\r\n"}),
    ],
)
def test_the_first_rows_are_kept_however_the_file_was_saved(get_data, title, options):
    code, errors, written = get_data(title + TABLE.to_csv(**options))
    assert code == 0
    pd.testing.assert_frame_equal(written, WANTED)
    assert "the lecture's are 0.48761" in errors


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (TABLE.drop(columns="AveRooms"), "has no column AveRooms"),
        (TABLE.head(100), "has 100 rows, but 16,640 are needed"),
        (TABLE.assign(HouseAge=TABLE.HouseAge.drop(3)), "line 5: HouseAge is ''"),
    ],
)
def test_a_faulty_table_is_refused_and_nothing_is_written(get_data, table, words):
    code, errors, written = get_data(table.to_csv(index=False))
    assert (code, written) == (2, None)
    assert words in errors


def fetcher(monkeypatch, fetch):
    monkeypatch.setitem(
        sys.modules, "sklearn.datasets", SimpleNamespace(fetch_california_housing=fetch)
    )


def test_with_no_file_the_table_comes_from_scikit_learn(get_data, monkeypatch):
    fetcher(monkeypatch, lambda *, as_frame: SimpleNamespace(frame=TABLE if as_frame else None))
    pd.testing.assert_frame_equal(get_data()[2], WANTED)


def test_a_failed_download_says_what_to_do(get_data, monkeypatch):
    def offline(**options):
        raise URLError("no network")

    fetcher(monkeypatch, offline)
    code, errors, written = get_data()
    assert (code, written) == (2, None)
    assert "name a CSV" in errors
