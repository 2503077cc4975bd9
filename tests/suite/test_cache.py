from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import pytest
from ridge import ridge_course

from grader.grading import grade
from grader.model import AssignmentError
from grader.suite import ensure
from grader.suite.sources import read_sources

CHECKED = [
    ("@task(points=2, ", "@task(points=2, check=near, "),
    (
        "task, variable\n",
        "task, variable\nSLACK = 1e-6\ndef gap(a, b): return abs(a - b).max()\n"
        "def near(got, want): return bool(gap(got, want) < SLACK)\n",
    ),
]


def digests(course, runner):
    return {n: key.digest for n, key in ensure(course, "ridge", runner).suite.keys.items()}


@pytest.fixture(scope="module")
def before(tmp_path_factory, runner):
    return digests(ridge_course(tmp_path_factory.mktemp("before"), *CHECKED), runner)


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ('"""Ridge"""', '"""Another title"""\n\n# Every line moves down.', ""),
        ("Return the weights.", "Find w.", ""),
        ("half = 1 / 2", "half = (1/2)  # As before.", ""),
        ("half = 1 / 2", "half = 0.25", "half"),
        ("points=2", "points=4", "fitted"),
        ("lam=0.25", "lam=0.75", "fitted"),
        ("SLACK = 1e-6", "SLACK = 1e-7", "fitted"),
        ("abs(a - b).max()", "abs(a - b).sum()", "fitted"),
        ("Only the diagonal.", "The diagonal alone.", "ridge fitted"),
        ('forbid=["pinv"]', 'forbid=["pinv", "inv"]', "ridge fitted"),
        ("SLACK = 1e-6", "SLACK = 1e-6\nLIMITS = __import__('grader').Limits(call_cpu=3)", "all"),
    ],
)
def test_a_digest_changes_just_when_grading_may(tmp_path, runner, before, old, new, changed):
    after = digests(ridge_course(tmp_path, *CHECKED, (old, new)), runner)
    assert [name for name in after if after[name] != before[name]] == (
        list(before) if changed == "all" else changed.split()
    )


def test_a_new_task_changes_no_other(tmp_path, runner, before):
    course = ridge_course(
        tmp_path,
        *CHECKED,
        ('@hidden("ridge")', '@hidden("sq")\ndef g(rng):\n    "G."\n    yield case(x=rng.random())\n@hidden("ridge")'),  # noqa: E501
        spec='@task(points=1)\ndef sq(x):\n    "Square."',
        solution="def sq(x): return x * x",
    )  # fmt: skip
    assert digests(course, runner).items() > before.items()


def test_a_second_build_needs_no_runner(tmp_path, runner):
    course = ridge_course(tmp_path)
    assert digests(course, runner) == digests(course, None)


@pytest.mark.parametrize("path", ["assignments/ridge/data/a.txt", "solutions/ridge/seed.txt"])
def test_new_data_or_a_new_seed_is_built_anew(tmp_path, runner, path):
    course = ridge_course(tmp_path)
    first = digests(course, runner)
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text("new")
    assert digests(course, runner)["ridge"] != first["ridge"]


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-90] + bytes(8) + b[-82:]])
def test_a_damaged_cache_is_built_anew(tmp_path, runner, damage):
    course = ridge_course(tmp_path)
    first = digests(course, runner)
    path = course.results("ridge") / "build.cache"
    path.write_bytes(damage(path.read_bytes()))
    assert digests(course, runner) == first == digests(course, None)


def test_runs_that_start_together_share_one_seed(tmp_path):
    course = ridge_course(tmp_path)
    (course.secret("ridge") / "seed.txt").unlink()
    with ThreadPoolExecutor(8) as pool:
        seeds = set(pool.map(lambda _: read_sources(course, "ridge").seed, range(8)))
    assert seeds == {(course.secret("ridge") / "seed.txt").read_text().strip()}
    assert len(list(course.secret("ridge").iterdir())) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_seed_reads_the_same_however_it_is_saved(tmp_path, encoding):
    course = ridge_course(tmp_path)
    (course.secret("ridge") / "seed.txt").write_bytes("0a1b \r\n\r\n".encode(encoding))
    assert read_sources(course, "ridge").seed == "0a1b"


def test_an_emptied_seed_is_not_replaced(tmp_path):
    course = ridge_course(tmp_path)
    (course.secret("ridge") / "seed.txt").write_text("\n")
    with pytest.raises(AssignmentError, match="seed.txt is empty"):
        read_sources(course, "ridge")


def test_sources_saved_on_windows_build_the_same(tmp_path, runner, before):
    course = ridge_course(tmp_path, *CHECKED)
    for path in tmp_path.rglob("*.py"):
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert digests(course, runner) == before


def test_a_build_can_be_sent_to_another_machine(tmp_path, runner):
    built = ensure(ridge_course(tmp_path, *CHECKED), "ridge", runner)
    suite = cloudpickle.loads(cloudpickle.dumps(built)).suite
    assert grade(suite, suite.reference, runner)[0].points == 6
