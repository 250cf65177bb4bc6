"""Telling old problems from new ones. `code ! message` marks a problem on a line."""

from dataclasses import replace

import pytest

from truename.analysis.diagnostics.matching import match
from truename.analysis.diagnostics.problems import Problem, shown
from truename.languages import Catalog


def marked(lines):
    document = Catalog().document("a.py", "".join(line.partition(" ! ")[0] + "\n" for line in lines))
    messages = {number: line.partition(" ! ")[2] for number, line in enumerate(lines, 1)}
    spans = {number: document.line_span(number) for number, message in messages.items() if message}
    found = [
        Problem(document, end - 1, end, "error", messages[n], messages[n].split()[0])
        for n, (_, end) in spans.items()
    ]
    return document, found


@pytest.mark.parametrize(
    ("old", "new", "added", "removed"),
    [
        (["f() ! E"], ["x", "f() ! E"], [], []),
        (["f() ! E"], ["y = f( ) ! E"], [], []),
        (["f() ! E"], ["f() ! E", "f() ! E"], [2], []),
        (["a", "f() ! E"], ["g() ! E", "a", "f() ! E"], [1], []),
        (["f() ! E"], ["f() ! F"], [1], [1]),
        (["f(1) ! E of 1"], ["f(2) ! E of 2"], [1], [1]),
        (["f(1) ! E at a.go:3:1, line 3"], ["x", "f(2) ! E at a.go:4:1, line 4"], [], []),
        (["f() ! E wants (a)"], ["x", "f() ! E wants (a, b)"], [], []),
        (["f() ! E", "x", "g()"], ["f()", "x", "g() ! E"], [3], [1]),
        (
            ["def a():", " f(1) ! E", "def b():", " pass"],
            ["def a():", " pass", "def b():", " f(2) ! E"],
            [4],
            [2],
        ),
    ],
)
def test_old_and_new(old, new, added, removed):
    (before, olds), (after, news) = marked(old), marked(new)
    matched = match(olds, news, {"a.py": (before, after)})
    assert ([p.line for p in matched.added], [p.line for p in matched.removed]) == (added, removed)


def test_cascades_fold_and_separate_faults_do_not():
    document, found = marked(["( ! syntax a", "] ! syntax b", "x", "f() ! E", "f() ! E", "} ! syntax c"])
    long = Problem(document, 0, 1, "warning", "word " * 200)
    folded = shown([*found, found[2], long])
    assert [(one.line, one.folded) for one in folded] == [(1, 1), (1, 0), (4, 1), (5, 0), (6, 0)]
    assert len(folded[1].message) == 400


def test_a_suggestion_that_comes_and_goes_makes_no_new_problem():
    document, (plain,) = marked(["URL ! Cannot find name 'URL'."])
    suggesting = replace(plain, message="Cannot find name 'URL'. Did you mean 'url'?", code="2552")
    another = replace(suggesting, message="Cannot find name 'Url'. Did you mean 'url'?")
    assert match([plain], [suggesting], {}).added == match([suggesting], [plain], {}).added == []
    assert match([plain], [another], {"a.py": (document, document)}).added == [another]
