from grader.classroom.head_start import likely_slow_first
from grader.classroom.plan import Order
from grader.model import Student
from grader.program.records import Entry, Submission


def order(key, *sizes):
    entries = tuple(Entry(path=f"{n}.py", size=size) for n, size in enumerate(sizes))
    return Order(Submission(students=(Student(key=key),), entries=entries), "new submission")


def test_the_largest_submissions_start_first_and_equal_ones_keep_their_order():
    orders = [order("a", 5), order("b", 4, 4), order("c", 5), order("d", 7)]
    assert [one.submission.students[0].key for one in likely_slow_first(orders)] == list("bdac")
