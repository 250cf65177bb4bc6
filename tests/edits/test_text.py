"""Splicing and diffs, against simple models."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truename.text.diff import LineMap, differences, unified
from truename.text.splice import Edit, Overlap, splice

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
texts = st.text("ab\r\n\f\u2028é😀", max_size=12)
line_lists = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "d\n", "e\r\n", "\n"]), max_size=14)


@st.composite
def text_and_edits(draw):
    text = draw(texts)
    starts = st.integers(0, len(text))
    raw = draw(st.lists(st.tuples(starts, st.integers(0, 3), st.text("XY\n", max_size=2)), max_size=5))
    return text, [Edit(start, min(start + size, len(text)), new) for start, size, new in raw]


def model(text, edits):
    """One cell for each character and one for each gap. None if a cell is claimed twice."""
    gaps, cells, owners = [""] * (len(text) + 1), [*text, ""], {}
    for edit in edits:
        if edit.start == edit.end:
            gaps[edit.start] += edit.text
        for index in range(edit.start, edit.end):
            if owners.setdefault(index, edit) != edit:
                return None
            cells[index] = edit.text if index == edit.start else ""
    if any(e.start == e.end and e.start in owners and owners[e.start].start < e.start for e in edits):
        return None
    return "".join(gap + cell for gap, cell in zip(gaps, cells, strict=True))


@seeded
@given(text_and_edits())
def test_splicing_agrees_with_a_simple_model(case):
    expected = model(*case)
    if expected is None:
        with pytest.raises(Overlap):
            splice(*case)
    else:
        assert splice(*case) == expected


@pytest.mark.parametrize("edit", [Edit(2, 1, ""), Edit(-1, 1, ""), Edit(2, 4, "")])
def test_an_edit_outside_the_text_is_refused(edit):
    with pytest.raises(Overlap):
        splice("abc", [edit])


@seeded
@given(line_lists, line_lists)
def test_differences_turn_the_old_lines_into_the_new(old, new):
    rebuilt = list(old)
    for found in reversed(differences(old, new)):
        rebuilt[found.old_start : found.old_end] = new[found.new_start : found.new_end]
    assert rebuilt == new


@seeded
@given(line_lists, line_lists)
def test_lines_map_to_equal_lines_in_order(old, new):
    mapping = LineMap("".join(old), "".join(new))
    kept = [(line, to) for line in range(1, len(old) + 1) if (to := mapping.forward(line))]
    assert all(old[line - 1] == new[to - 1] for line, to in kept)
    assert [to for _, to in kept] == sorted({to for _, to in kept})


def test_line_map():
    mapping = LineMap("a\nb\nc\nd", "new\na\nB\nc\nd\ne\n")
    assert [mapping.forward(line) for line in (1, 2, 3, 4)] == [2, None, 4, 5]


def test_a_large_repetitive_file_keeps_its_unchanged_lines():
    old = "x = old\npass\n\n" * 20_000
    mapping = LineMap(old, "first\n" + old.replace("old", "new"))
    assert [mapping.forward(line) for line in (29_998, 29_999, 30_000)] == [None, 30_000, 30_001]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a\nb\nc", "a\nB\nc\n"),
        ("a\r\nb\r\n", "a\r\nx\fy\r\nb\r\n"),
        ("".join(f"{n}\n" for n in range(40)), "".join(f"{n}\n" for n in range(1, 42) if n not in (7, 20))),
        (None, "a\n"),
        ("a\n", None),
    ],
)
def test_git_applies_our_diffs(project, old, new):
    project.write({} if old is None else {"f.txt": old.encode()})
    patch = unified("f.txt", old, new).encode()
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], cwd=project.root, input=patch, check=True)
    assert project.tree() == ({} if new is None else {"f.txt": new.encode()})
