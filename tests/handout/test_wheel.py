import base64
import csv
import hashlib
import io
import zipfile

from grader.handout import engine_wheel, wheel
from grader.handout.archive import zipped


def test_the_record_lists_every_file_with_its_hash():
    name, content = engine_wheel()
    archive = zipfile.ZipFile(io.BytesIO(content))
    record = name.removesuffix("-py3-none-any.whl") + ".dist-info/RECORD"
    rows = list(csv.reader(archive.read(record).decode().splitlines()))
    assert sorted(row[0] for row in rows) == archive.namelist()
    for path, digest, size in rows[:-1]:
        data = archive.read(path)
        assert base64.urlsafe_b64decode(digest[7:] + "=") == hashlib.sha256(data).digest()
        assert int(size) == len(data)


def test_it_holds_templates_and_catalogues_and_asks_no_index_for_itself():
    archive = zipfile.ZipFile(io.BytesIO(engine_wheel()[1]))
    names = archive.namelist()
    assert {"grader/templates/feedback/selfcheck.html", "grader/locale/pt_BR.po"} <= set(names)
    assert not [name for name in names if name.endswith(".pyc")]
    [metadata] = (archive.read(name).decode() for name in names if name.endswith("/METADATA"))
    assert "Requires-Dist: numpy" in metadata
    assert "Requires-Dist: gabarito" not in metadata and "Requires-Dist: grader" not in metadata


def test_other_content_is_another_version_so_that_pip_replaces_it(monkeypatch, tmp_path):
    monkeypatch.setattr(wheel, "builtin_templates", lambda: tmp_path)
    (tmp_path / "page.html").write_text("one")
    before = engine_wheel()[0]
    (tmp_path / "page.html").write_text("two")
    assert engine_wheel()[0] != before


def test_only_scripts_are_executable():
    archive = zipfile.ZipFile(io.BytesIO(zipped({"run": b"#!/bin/sh", "text": b"#"})))
    assert [entry.external_attr >> 16 & 0o777 for entry in archive.infolist()] == [0o755, 0o644]
