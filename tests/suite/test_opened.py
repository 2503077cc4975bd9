from grader.model import Program
from grader.suite import opened

AUTHORS = "solutions/lab/hidden.py"


def test_a_session_that_the_authors_code_drives_adds_nothing_to_what_it_read(tmp_path, runner):
    """Else a scratch folder, gone by the next run, would make each run build and grade anew."""
    (table := tmp_path / "table.txt").write_text("1")
    code = "table.read_text()\nwith session.apart():\n    session.call('f', [])"
    with (
        runner.start(Program.module("def f(): return 1")) as session,
        opened.watching([AUTHORS], names := set()),
    ):
        exec(compile(code, AUTHORS, "exec"), {"table": table, "session": session})
    assert names == {str(table)}
