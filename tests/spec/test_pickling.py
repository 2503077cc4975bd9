import pickle

from grader.spec.pickling import pickled


def test_a_function_and_those_inside_it_keep_their_files_name():
    scope = {"__name__": "hidden"}
    exec(compile("def outer():\n    return lambda: 7", "solutions/lab/hidden.py", "exec"), scope)
    outer = pickle.loads(pickled(scope["outer"]))
    assert outer()() == 7
    assert {outer.__code__.co_filename, outer().__code__.co_filename} == {"solutions/lab/hidden.py"}
