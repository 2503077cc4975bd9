from records import slope

from grader.model import Note, Verdict, failure_key, msg


def lost_to(text):
    return slope(Verdict.MISSING, cause=Note(message=msg("Syntax error: {text}", text=text)))


def test_an_untried_task_is_in_no_group():
    assert failure_key(slope(Verdict.MISSING)) == failure_key(slope(Verdict.BLANK)) == ""


def test_a_misspelt_name_and_each_cause_of_a_loss_are_groups_of_their_own():
    misspelt = slope(Verdict.MISSING, notes=(Note(message=msg("There is `slop`.")),))
    answers = [misspelt, lost_to("expected ':'"), lost_to("expected ':'"), lost_to("bad indent")]
    keys = [*map(failure_key, answers)]
    assert all(keys) and keys[1] == keys[2] and len(set(keys)) == 3


def test_on_personal_data_the_same_wrong_line_is_one_group():
    lines = ["root = x / 2", "root=x/2  # half", "root = x / 2\n", "root = x / 3"]
    keys = [
        failure_key(slope(Verdict.WRONG, line, behaviour=f"b{n}", variant=f"v{n}"))
        for n, line in enumerate(lines)
    ]
    assert keys[0] == keys[1] == keys[2] != keys[3]
