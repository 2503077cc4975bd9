import os
import pickle
from datetime import UTC, datetime

import pytest
from intake_support import LIMITS, WORK, by_key, code, ipynb, program, write, zipped

from grader import intake
from grader.model import Course, GraderError, Unreadable, page_name

WORKSHEET = """\ufeffIdentificador,"Nome completo","Endereço de email",Status,Nota,"Última modificação (envio)"
Participante11,"João Araújo",j1@example.org,"Enviado para avaliação -  - ",,"segunda-feira, 15 mar. 2027, 21:51"
Participante12,"João Araújo",j2@example.org,"Rascunho (não enviado)",,"terça-feira, 16 mar. 2027, 08:00"
Participante13,"Bia D'Ávila",b@example.org,"Nenhum envio",,-
"""  # noqa: E501
TEAMS = """Identifier,Full name,Status,Group,Grade
Participant 11,Ana,,Equipe_Azul,
Participant 12,Bia,,Equipe_Azul,
Participant 37,Caio,,Verde,
Participant 14,Davi,,Default group,
"""
GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Lista 1 (5501)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"Araújo, João",8123,2027001,jaraujo,A,
"Araújo, João",8124,2027002,jaraujo2,A,
"Lima, Bia",8125,2027003,blima,A,
"Student, Test",9999,,abc,A,
"""


@pytest.fixture(params=["folder", "zip", "wrapped folder", "wrapped zip", "zip in a folder"])
def download(request, tmp_path):
    """Find the submissions in an LMS's files, in each way that a teacher may keep them."""

    def find(files, roster=None):
        if "wrapped" in request.param:
            files = {f"MAT_1-hw-77/{name}": content for name, content in files.items()}
        source = tmp_path / "download"
        if request.param == "zip in a folder":
            write(source / "all.zip", zipped(files))
        elif "zip" in request.param:
            source = write(tmp_path / "all.zip", zipped(files))
        else:
            write(source, files)
        roster = roster and intake.read_roster(write(tmp_path / "download/r.csv", roster), UTC)
        return intake.find(source, LIMITS, roster)

    return find


def find(tmp_path, files, roster=None, name="class", **hints):
    roster = roster and intake.read_roster(write(tmp_path / "roster.csv", roster))
    content = zipped(files) if name.endswith(".zip") else files
    return intake.find(write(tmp_path / name, content), LIMITS, roster, intake.Hints("hw", **hints))


def codes(found):
    return {key: code(submission) for key, submission in by_key(found).items()}


def test_each_file_or_folder_is_a_student(tmp_path):
    files = {"ana.silva.py": "a", "bia.ipynb.txt": ipynb("b"), "caio.lima/x/hw.py": "c"}
    found = find(tmp_path, {**files, "davi.py.zip": zipped({"hw.py": "d"}), ".DS_Store": ""})
    assert codes(found) == {"ana.silva": "a", "bia": "b", "caio.lima": "c", "davi": "d"}
    assert (found.kind, found.notes, found.students[0].ids) == ("plain", (), ("ana.silva",))
    assert pickle.loads(pickle.dumps(found)) == found


def test_files_with_one_key_are_one_students_candidates(tmp_path):
    found = find(tmp_path, {"ana.py": "x = 1", "ana.ipynb": ipynb(WORK), "ana/ana.py": "y = 1"})
    assert codes(found) == {"ana": WORK}


def test_a_pdf_or_an_empty_folder_still_gets_a_row(tmp_path):
    assert set(by_key(find(tmp_path, {"ana.pdf": "%PDF-", "bia": {}}))) == {"ana", "bia"}


def test_keys_that_a_disk_would_confuse_get_pages_of_their_own(tmp_path):
    files = {"zé.py": "1", "Zé.py": "2", "ze\u0301.py": "3", "Ana.py": "4"}
    found = find(tmp_path, files, name="class.zip")
    assert sorted(codes(found).values()) == ["1", "2", "3", "4"]
    assert (codes(found)["zé"], codes(found)["Ana"]) == ("1", "4")
    assert len({page_name(key).casefold() for key in by_key(found)}) == 4
    assert sum("too like it" in note for note in found.notes) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_zip_names_without_the_utf8_flag_keep_their_accents(tmp_path, encoding):
    name = "João".encode(encoding)
    content = zipped({"#" * len(name) + ".py": WORK, "bia.py": WORK}).replace(
        b"#" * len(name), name
    )
    assert set(by_key(intake.find(write(tmp_path / "c.zip", content), LIMITS))) == {"João", "bia"}


def test_a_name_on_disk_in_a_code_page_keeps_its_accents(tmp_path):
    assert codes(find(tmp_path, {os.fsdecode(b"Jo\xe3o.py"): WORK})) == {"João": WORK}


@pytest.mark.parametrize(
    ("name", "files", "keys"),
    [
        ("class.zip", ["ana.py", "bia/hw.py"], "ana bia"),
        ("class.zip", ["all/ana.py", "all/bia.py", "__MACOSX/all/._ana.py"], "ana bia"),
        ("class.zip", ["all/ana.py", "all/bia.py", "../x.py"], "ana bia x"),
        ("class", ["class/ana.py", "class/bia.py"], "ana bia"),
        ("class", [f"all/{key}.py" for key in "abcde"], "a b c d e"),
        ("class", ["ana/mine.py"], "ana"),
        ("class", ["ana/hw.py", "ana/old.py"], "ana"),
        ("ana.zip", ["work/mine.py", "work/data/own.csv"], "ana"),
        ("ana.zip", ["hw.py", "old.py"], "ana"),
        ("ana.zip", ["mine.ipynb", "helpers.py"], "ana"),
        ("class", ["ana_2027_1_hw.py", "bia_2027_1_hw.py"], "ana_2027_1_hw bia_2027_1_hw"),
        ("class", ["hw_1_701_ana.py", "hw_1_702_bia.py"], "hw_1_701_ana hw_1_702_bia"),
        ("class", ["ana_8123_9904_hw.py", "ana_8123_9905_old.py"], "8123"),
    ],
)
def test_a_class_is_told_from_one_students_work(tmp_path, name, files, keys):
    contents = {f: ipynb("x = 1\nimport helpers") if f.endswith("nb") else WORK for f in files}
    assert [*by_key(find(tmp_path, contents, name=name))] == keys.split()


def test_a_lone_folder_that_may_be_the_class_is_pointed_out_or_settled_by_the_roster(tmp_path):
    files = {"all/ana.py": WORK, "all/bia.py": WORK}
    assert "only folder" in find(tmp_path, files).notes[0]
    assert [*by_key(find(tmp_path, files, "student\nana\nbia"))] == ["ana", "bia"]


def test_a_single_file_is_one_student(tmp_path):
    assert codes(intake.find(write(tmp_path / "ana.py", WORK), LIMITS)) == {"ana": WORK}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("class", None, "There is no"),
        ("class", {".DS_Store": ""}, "no submissions"),
        ("class.zip", zipped({}), "no submissions"),
        ("class.zip", b"PK\3\4", "Download it again"),
    ],
)
def test_a_missing_or_empty_source_is_refused(tmp_path, name, content, message):
    if content:
        write(tmp_path / name, content)
    with pytest.raises(GraderError, match=message):
        intake.find(tmp_path / name, LIMITS)


def test_plain_names_match_any_id_but_never_a_name(tmp_path):
    roster = "student,name,email,id\na1,Ana,ana@example.org,7\nb2,Bia,,123\nc3,Caio,,\nd4,Davi,,7"
    files = {"ANA@example.org.py": "a", "00123.py": "b", "b2.py": WORK, "Caio.py": "c", "7.py": "?"}
    found = find(tmp_path, files, roster)
    assert codes(found) == {"a1": "a", "b2": WORK, "Caio": "c", "7": "?"}
    assert [student.key for student in found.missing] == ["c3", "d4"]
    assert [note.split()[0] for note in found.notes] == ["7", "Caio"]


def test_a_spreadsheet_in_the_source_is_not_a_student(tmp_path):
    source = write(tmp_path, {"ana.py": WORK, "people.txt": "student\nana", "grades.xlsx": "x"})
    found = intake.find(source, LIMITS, intake.read_roster(source / "people.txt"))
    assert [*by_key(found)] == ["ana"]
    assert found.notes == ("grades.xlsx is a spreadsheet, and was not graded.",)


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle_joins_namesakes_on_their_ids(download, joint):
    files = {f"João Araújo_{n}_assignsubmission_file{joint}my_hw.py": f"n = {n}" for n in (11, 12)}
    found = download({**files, f"Zé_99_assignsubmission_file{joint}hw.py": "z"}, WORKSHEET)
    assert (found.kind, codes(found)) == ("moodle", {"11": "n = 11", "12": "n = 12", "99": "z"})
    assert program(found.submissions[0]).filename == "my_hw.py"
    assert found.submissions[0].students[0].ids == ("j1@example.org",)
    assert found.submissions[0].submitted_at == datetime(2027, 3, 15, 21, 51, tzinfo=UTC)
    assert [student.name for student in found.missing] == ["Bia D'Ávila"]
    assert ["draft" in found.notes[0], "Zé (99) matches nobody" in found.notes[1]] == [True, True]


def test_moodle_blind_marking_online_text_and_strays(download):
    page = "<p>def double(x):<br>&nbsp; &nbsp; return 2 * x &gt; 0</p>"
    found = download(
        {
            "Participante_11_assignsubmission_file/hw.zip": zipped({"hw.py": WORK}),
            "Participante_11_assignsubmission_onlinetext/onlinetext.html": "<p>See the file.</p>",
            "Participante_12_assignsubmission_onlinetext/onlinetext.html": page,
            "by-email.py": "x = 1",
        }
    )
    typed = "def double(x):\n    return 2 * x > 0\n"
    assert codes(found) == {"11": WORK, "12": typed, "by-email": "x = 1"}
    assert "by-email has no id from Moodle" in found.notes[0]


def test_a_moodle_teams_number_is_never_taken_for_a_students(download):
    files = {
        "Equipe Azul_37_assignsubmission_file/hw.py": "azul",
        "Default group_assignsubmission_file/hw.py": "default",
        "Renamed_11_assignsubmission_file/hw.py": "renamed",
    }
    found = download(files, TEAMS)
    assert codes(found) == {"11": "azul", "12": "azul", "14": "default", "team-11": "renamed"}
    assert [student.key for student in found.missing] == ["37"]
    assert [student.group_id for student in found.students] == ["37", "37", "0", "", ""]


def test_moodles_older_teams_have_a_copy_for_each_member(download):
    files = {f"Equipe Azul-{who}_assignsubmission_file_/hw.py": who for who in ("Ana_11", "Bia_12")}
    assert codes(download(files, TEAMS)) == {"11": "Ana_11", "12": "Bia_12"}


def test_canvas_joins_on_ids_and_gives_files_their_names_back(download):
    found = download(
        {
            "araújojoão_8123_990451_hw-1.py": "import my_helpers\n" + WORK,
            "araújojoão_8123_990452_my_helpers-1.py": "h = 1",
            "araújojoão_LATE_8124_990453_2027_100_hw.py": "late",
            "team_1_8200_990454_hw.py": "team",
            "LATE_anon_k3Zp9_990455_hw.py": "anonymous",
            "sousadavi_8300_link.html": "<a>",
        },
        GRADEBOOK,
    )
    handed = by_key(found)
    assert found.kind == "canvas"
    late = {"8123": False, "8124": True, "8200": False, "8300": False, "anon_k3Zp9": True}
    assert {key: one.late for key, one in handed.items()} == late
    assert program(handed["8123"]).files["my_helpers.py"] == b"h = 1"
    assert program(handed["8124"]).filename == "2027_100_hw.py"
    assert handed["8124"].students[0].ids == ("2027002", "jaraujo2")
    assert [student.key for student in found.missing] == ["8125"]
    with pytest.raises(Unreadable, match="link.html"):
        program(handed["8300"])


def test_a_roster_from_another_lms_is_refused(tmp_path):
    with pytest.raises(GraderError, match="ids differ"):
        find(tmp_path, {"Ana_8123_assignsubmission_file/hw.py": WORK}, GRADEBOOK)


@pytest.mark.parametrize("number", [501, 777])
def test_gradescope_keys_outlast_a_resubmission(download, number):
    metadata = f"""---
submission_{number}:
  :submitters:
  - :name: Ana
    :sid: '007'
    :email: Ana@example.org
  - :name: Bia
    :sid: 0123
    :email:
  :created_at: 2027-03-15 21:51:07.123456000 -03:00
  :history: !ruby/object:Thing []
submission_9:
  :submitters:
"""
    files = {f"submission_{number}/hw.py": WORK, "submission_9/hw.py": "x"}
    found = download({**files, "submission_metadata.yml": metadata})
    assert found.kind == "gradescope"
    assert codes(found) == {"ana@example.org": WORK, "0123": WORK, "submission_9": "x"}
    assert found.submissions[0].submitted_at == datetime(2027, 3, 16, 0, 51, 7, tzinfo=UTC)
    assert [student.group for student in found.students] == [f"submission_{number}"] * 2 + [""]
    assert found.students[0].ids == ("007", "Ana@example.org")


def test_a_pulled_folder_brings_its_own_roster(tmp_path):
    roster = (
        "student,name,id number,login,email,group,submitted_at,lms\n"
        "52,Ana,53,ana,,Azul,2027-03-15T21:51:00+00:00,moodle\n53,Bia,,,,,,moodle\n"
    )
    found = find(tmp_path, {"roster.csv": roster, "52/hw.py": WORK, ".state": "x"})
    assert (found.kind, codes(found), found.notes) == ("moodle", {"52": WORK}, ())
    assert [(s.key, s.ids) for s in found.students] == [("52", ("53", "ana")), ("53", ())]
    assert found.submissions[0].submitted_at == datetime(2027, 3, 15, 21, 51, tzinfo=UTC)


def test_another_assignments_worksheet_is_refused(download):
    files = {f"Ana_{id}_assignsubmission_file/hw.py": WORK for id in (21, 22)}
    with pytest.raises(GraderError, match="None of the ids"):
        download(files, WORKSHEET)


def test_the_course_itself_is_no_class(tmp_path):
    with pytest.raises(GraderError, match="the course itself"):
        intake.gather(Course(tmp_path, tmp_path / "results"), "hw", tmp_path, LIMITS)


def test_a_zip_that_can_be_read_two_ways_says_so_and_a_flag_settles_it(tmp_path):
    files = {f"{key}.ipynb": ipynb(WORK) for key in ("ana", "bia", "caio", "hw")}
    found = find(tmp_path, files, name="all.zip")
    assert [*by_key(found)] == ["all"] and "--layout class" in found.notes[0]
    found = find(tmp_path, files, name="all.zip", layout="class")
    assert ([*by_key(found)], found.notes) == (["ana", "bia", "caio", "hw"], ())
    del files["hw.ipynb"]
    assert "--layout student" in find(tmp_path, files, name="all.zip").notes[0]
    for name in ("eva.zip", "eva"):
        assert codes(find(tmp_path, files, name=name, layout="student")) == {"eva": WORK}


def test_gradescope_may_list_a_submission_under_its_files_name(download):
    metadata = "501.ipynb:\n  :submitters:\n  - :email: ana@example.org\n"
    found = download({"501.ipynb": ipynb(WORK), "submission_metadata.yml": metadata})
    assert codes(found) == {"ana@example.org": WORK}
