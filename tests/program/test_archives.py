import multiprocessing
import os
import stat
import struct
import tarfile
import tracemalloc
import zipfile
from contextlib import suppress
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from intake_support import (
    LIMITS,
    OUTLINE,
    WORK,
    by_key,
    code,
    handed_in,
    ipynb,
    program,
    tarred,
    write,
    zipped,
)

from grader import intake
from grader.model import MIB, GraderError, Limits, Unreadable
from grader.program.choosing import program_of
from grader.program.records import Files, SubmittedFile

SMALL = Limits(submission=MIB)
ZEROS = bytes(20 * MIB)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def zip_link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def tar_special(kind):
    info = tarfile.TarInfo("other.py")
    info.type, info.linkname = kind, "hw.py"
    return info


def patched(archive, offset, layout, value):
    """Change a field of the last record in a zip's directory."""
    content = bytearray(archive)
    struct.pack_into(layout, content, content.rindex(b"PK\1\2") + offset, value)
    return bytes(content)


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth else {"hw.py": WORK})


REFUSED = {
    "parent": (lambda: zipped({"hw.py": WORK, "../x.py": ""}), "outside"),
    "windows parent": (lambda: zipped({"hw.py": WORK, "a\\..\\..\\x.py": ""}), "outside"),
    "absolute": (lambda: zipped({"hw.py": WORK, "/x.py": ""}), "outside"),
    "drive": (lambda: zipped({"hw.py": WORK, "C:\\x.py": ""}), "outside"),
    "tar parent": (lambda: tarred({"hw.py": WORK, "../x.py": ""}), "outside"),
    "link": (lambda: zipped({"hw.py": WORK, zip_link("x.py"): "hw.py"}), "link"),
    "tar link": (lambda: tarred({"hw.py": WORK, tar_special(tarfile.SYMTYPE): ""}), "link"),
    "hard link": (lambda: tarred({"hw.py": WORK, tar_special(tarfile.LNKTYPE): ""}), "link"),
    "pipe": (lambda: tarred({"hw.py": WORK, tar_special(tarfile.FIFOTYPE): ""}), "device"),
    "password": (lambda: patched(zipped({"hw.py": WORK}), 8, "<H", 1), "password"),
    "bomb": (lambda: zipped({"hw.py": WORK, "x": ZEROS}), "limit of 1 MiB"),
    "tar bomb": (lambda: tarred({"hw.py": WORK, "x": ZEROS}), "limit of 1 MiB"),
    "bomb in parts": (lambda: zipped({f"{n}.py": ZEROS[:400_000] for n in range(9)}), "limit"),
    "inner bomb": (lambda: zipped({"a.zip": zipped({"x.py": ZEROS})}), "limit"),
    "lying bomb": (lambda: patched(zipped({"hw.py": ZEROS}), 24, "<I", 10), "damaged"),
    "lying bzip2": (
        lambda: patched(zipped({"hw.py": ZEROS}, zipfile.ZIP_BZIP2), 24, "<I", 10),
        "unusual method",
    ),
    "many files": (lambda: zipped({f"{n}": "" for n in range(10_001)}), "over 10000 files"),
    "deep": (lambda: nested(4), "too many other archives"),
    "deep path": (lambda: zipped({"a/" * 400 + "hw.py": WORK}), "too long"),
    "long path": (lambda: zipped({"a/" * 2000 + "hw.py": WORK}), "too long"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_an_unsafe_archive_costs_only_its_own_submission_and_little_memory(tmp_path, kind):
    make, cause = REFUSED[kind]
    source = write(tmp_path / "class.zip", zipped({"ana.zip": make(), "bia.py": WORK}))
    found = by_key(intake.find(source, SMALL))
    tracemalloc.start()
    try:
        with pytest.raises(Unreadable, match=cause):
            program(found["ana"], SMALL)
        assert tracemalloc.get_traced_memory()[1] < 8 * MIB
    finally:
        tracemalloc.stop()
    assert code(found["bia"]) == WORK
    assert [*tmp_path.rglob("*")] == [source]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("ana/../../x.py", "", "outside"),
        (zip_link("ana/x.py"), "hw.py", "link"),
        ("ana/x.bin", ZEROS, "limit"),
    ],
    ids=["parent", "link", "bomb"],
)
def test_an_unsafe_member_of_the_class_zip_costs_only_its_owner(tmp_path, name, content, cause):
    files = {"ana/hw.py": WORK, "bia/hw.py": WORK, name: content}
    limits = Limits(submission=MIB, archive=2 * MIB)
    found = by_key(intake.find(write(tmp_path / "class.zip", zipped(files)), limits))
    with pytest.raises(Unreadable, match=cause):
        program(found["ana"], limits)
    assert code(found["bia"]) == WORK


def test_a_file_over_the_limit_is_refused(tmp_path):
    with pytest.raises(Unreadable, match="`hw.py`.*limit of 1 MiB"):
        handed_in(tmp_path, {"hw.py": WORK + " " * MIB}, SMALL)


def test_the_limit_counts_an_archive_once(tmp_path):
    archive = zipped({"hw.py": WORK, "x": ZEROS[:900_000]}, zipfile.ZIP_STORED)
    assert handed_in(tmp_path, {"hw.zip": archive}, SMALL).filename == "hw.py"


@pytest.mark.parametrize("limits", [Limits(archive=100), Limits(archive_entries=2)])
def test_a_class_zip_over_its_limits_is_refused_whole(tmp_path, limits):
    source = write(tmp_path / "class.zip", zipped({f"{name}.py": WORK for name in "abc"}))
    with pytest.raises(GraderError, match="LIMITS"):
        intake.find(source, limits)


def test_links_and_pipes_on_disk_are_never_opened(tmp_path):
    secret = write(tmp_path / "secret", {"solution.py": "marker = 1\n" + WORK})
    source = write(tmp_path / "class", {"ana/hw.py": WORK, "bia": {}})
    (source / "ana/helper.py").symlink_to(secret / "solution.py")
    (source / "ana/folder").symlink_to(secret)
    os.mkfifo(source / "ana/pipe.py")
    (source / "bia/hw.py").symlink_to(secret / "solution.py")
    (source / "caio").symlink_to(secret)
    found = by_key(intake.find(source, LIMITS))
    assert (code(found["ana"]), program(found["ana"]).files) == (WORK, {})
    for key in ("bia", "caio"):
        with pytest.raises(Unreadable, match="link"):
            program(found[key])


def test_forks_read_one_zip_at_once_and_never_parse_it_again(tmp_path, monkeypatch):
    files = {f"s{n:03}.py": f"n = {n}\n" * 50 for n in range(300)}
    found = intake.find(write(tmp_path / "class.zip", zipped(files)), LIMITS)
    monkeypatch.setattr(zipfile, "ZipFile", None)
    with multiprocessing.get_context("fork").Pool(3) as pool:
        assert pool.map(code, found.submissions, 1) == [*files.values()]


def test_a_zip_replaced_midway_gives_nobody_anothers_work(tmp_path):
    source = write(tmp_path / "class.zip", zipped({"ana.py": WORK, "bia.py": "x = 1"}))
    found = intake.find(source, LIMITS)
    write(source, zipped({"bia.py": "x = 22", "ana.py": WORK}))
    with pytest.raises(GraderError, match="changed during the run"):
        code(found.submissions[0])


parts = st.sampled_from(
    ["..", ".", "", "a", "A", "a.py", "hw.py", "é", "e\u0301", "C:", "x\0y", "\n", "é" * 200]
    + ["a (1).py", "d.zip", "...zip", " ", "__MACOSX", "(1).py", "-1.py"]
)
paths = st.builds(str.join, st.sampled_from("/\\"), st.lists(parts, min_size=1, max_size=4))


@pytest.mark.filterwarnings("ignore:Duplicate name")
@seeded
@given(st.lists(paths, max_size=6), st.sampled_from([zipped, tarred]))
def test_any_names_are_refused_or_safe_to_write(tmp_path_factory, names, pack):
    folder = tmp_path_factory.mktemp("names")
    archive = pack({**{name: "x = 1" for name in names if name.strip("\0")}, "main.py": WORK})
    with suppress(Unreadable):
        found = handed_in(folder, {"hw.zip": archive})
        assert found.filename == "main.py"
        for path, content in found.files.items():
            assert PurePosixPath(path).as_posix() == path
            assert write(folder / "run" / path, content).resolve().is_relative_to(folder / "run")


WHOLE = {"a/hw.ipynb": ipynb(WORK), "a/data.csv": "1,2\n" * 40}
damage = st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), max_size=4)


def damaged(content, changes, keep):
    content = bytearray(content)
    for place, value in changes:
        content[int(place * len(content))] = value
    return bytes(content[: int(keep * len(content))])


def timeless_zip(files):
    return zipped({zipfile.ZipInfo(name): content for name, content in files.items()})


@seeded
@given(st.sampled_from([timeless_zip, tarred]), damage, st.just(1) | st.floats(0, 1))
def test_a_damaged_archive_gives_the_same_code_or_none(tmp_path_factory, pack, changes, keep):
    with suppress(Unreadable):
        files = {"hw.zip": damaged(pack(WHOLE), changes, keep)}
        assert handed_in(tmp_path_factory.mktemp("damage"), files).cells[0].source == WORK


@seeded
@given(damage)
def test_a_damaged_class_zip_gives_a_message_or_the_same_code(tmp_path_factory, changes):
    content = damaged(timeless_zip({"ana.py": WORK, "bia.py": WORK}), changes, 1)
    with suppress(GraderError):
        source = write(tmp_path_factory.mktemp("damage") / "class.zip", content)
        assert {code(one) for one in intake.find(source, LIMITS).submissions} == {WORK}


@seeded
@given(damage, st.just(1) | st.floats(0, 1), st.sampled_from(["hw.ipynb", "hw.py", "hw.txt"]))
def test_a_damaged_notebook_is_text_or_unreadable(changes, keep, name):
    files = Files({name: SubmittedFile(damaged(ipynb(WORK).encode(), changes, keep))})
    with suppress(Unreadable):
        assert any(cell.source.encode() for cell in program_of(files, OUTLINE).cells)
