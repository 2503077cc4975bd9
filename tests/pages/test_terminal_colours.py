import pytest

from grader.explain.highlight import terminal


@pytest.mark.parametrize(
    ("printed", "html"),
    [
        ("<\x1b[1;91m<b>\x1b[0m>", '&lt;<span class="ansi-bold ansi-red-fg">&lt;b&gt;</span>&gt;'),
        ("a\n\x1b[32mb\x1b[m\nc", 'a\n<span class="ansi-green-fg">b</span>\nc'),
        ("\x1b[38;2;1;2;3mrare", '<span class="">rare</span>'),
        ("cut short\x1b[38", "cut short\ufffd[38"),
    ],
)
def test_colour_codes_become_classes_and_the_rest_stays_text(printed, html):
    assert terminal(printed) == html
