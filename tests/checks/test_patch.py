import difflib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truename.errors import InputError
from truename.text import patch

HEAD = "--- a/f.py\n+++ b/f.py\n"


def patched(text, diff):
    [only] = patch.parse(diff)
    return patch.apply("f.py", text, only.hunks)


LINES = st.lists(
    st.sampled_from(["a", "b", "", "-- x", "++ y", "@@ z", "\f", "\u2028", "- ", " c"]), max_size=12
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(LINES, LINES, st.integers(0, 3), st.sampled_from(["\n", "\r\n"]))
def test_a_diff_leads_from_its_old_text_to_its_new(old, new, context, newline):
    old, new = ["top", *old], ["top", *new]
    if old != new:
        diff = "\n".join(difflib.unified_diff(old, new, "a/f.py", "b/f.py", n=context, lineterm="")) + "\n"
        assert patched(newline.join([*old, ""]), diff) == newline.join([*new, ""])


def test_what_git_prints_is_understood(project):
    body = "".join(f"line {n}\n" for n in range(20))
    before = {"a b.py": "x\ny", "é.py": "1\n", "gone.py": "bye\n", "old name.py": body, "same.py": "k\nl\n"}
    project.write(before | {"end.py": "1\n2\n"}).commit()
    project.git("mv", "old name.py", "new name.py")
    project.git("mv", "same.py", "moved.py")
    project.git("rm", "-q", "gone.py")
    after = {
        "a b.py": "x\nz\n",
        "é.py": "2\n",
        "new name.py": body + "more\n",
        "new.py": "hi",
        "empty.py": "",
    }
    project.write(after | {"end.py": "1\n2"}).commit()
    before["end.py"] = "1\n2\n"

    for diff in project.git("diff", "-M", "HEAD~"), project.git("format-patch", "-M", "--stdout", "HEAD~"):
        found = {
            (one.old, one.new, one.action): patch.apply("f", before.get(one.old, ""), one.hunks)
            for one in patch.parse(diff)
        }
        assert found == {
            ("a b.py", "a b.py", ""): "x\nz\n",
            ("é.py", "é.py", ""): "2\n",
            ("end.py", "end.py", ""): "1\n2",
            ("gone.py", None, ""): "",
            ("old name.py", "new name.py", "rename"): body + "more\n",
            ("same.py", "moved.py", "rename"): "k\nl\n",
            (None, "new.py", ""): "hi",
            (None, "empty.py", ""): "",
        }


def test_a_reversed_diff_has_its_prefixes_swapped(project):
    project.write({"f.py": "old\n"}).commit().write({"f.py": "new\n"})
    [only] = patch.parse(project.git("diff", "-R"))
    assert (only.old, only.new, patch.apply("f.py", "new\n", only.hunks)) == ("f.py", "f.py", "old\n")


@pytest.mark.parametrize("header", ["@@ -40,9 +40,9 @@", "@@ -1 +1 @@", "@@ ... @@", "@@"])
def test_context_decides_where_a_header_is_wrong(header):
    diff = f"Here it is:\n```diff\n{HEAD}{header}\n b\n\n-c\n+C\n```\n"
    assert patched("a\nb\n\nc\nd\n", diff) == "a\nb\n\nC\nd\n"


def test_lines_that_stay_keep_their_own_terminators():
    assert patched("a\r\nb\nc\r\n", f"{HEAD}@@ -1,3 +1,3 @@\r\n a\r\n b\r\n-c\r\n+d\r\n") == "a\r\nb\nd\r\n"


@pytest.mark.parametrize(
    ("diff", "words"),
    [
        ("", "no unified diff"),
        ("just words\n", "no unified diff"),
        ("@@ -1 +1 @@\n-a\n+b\n", "has no file"),
        (f"{HEAD}@@ -1 +1 @@\n-q\n+b\n", "has no line 'q'"),
        (f"{HEAD}@@ -9 +9 @@\n-a\n+b\n", "fits at lines 1, 3"),
        (f"{HEAD}@@ -1 +1 @@\n a\n", "changes nothing"),
        (f"{HEAD}@@ -1 +1 @@\n-a\n+A\nb\n-a\n+A\n", "Line 6 of the diff is inside a hunk"),
        (f"{HEAD}@@ -2 +2 @@\n-b\n+c\n@@ -2 +2 @@\n-b\n+d\n", "overlap"),
        (f"{HEAD}@@ -9,0 +10 @@\n+c\n", "names no line"),
        ("diff --git a/x b/x\nBinary files a/x and b/x differ\n", "binary"),
    ],
)
def test_a_diff_that_cannot_be_trusted_is_refused(diff, words):
    with pytest.raises(InputError, match=words):
        patched("a\nb\na\n", diff)


def test_a_replacement_matches_any_line_end_and_writes_the_files_own():
    assert patch.replace_once("f", "a\r\nb\r\nc\r\n", "a\nb\n", "x\ny\nz\n") == "x\r\ny\r\nz\r\nc\r\n"
    assert patch.replace_once("f", "a\r\nb\r\n", "\nb", "\nc") == "a\r\nc\r\n"
    assert patch.replace_once("f", "a\nb\n", "a\r\nb", r"\1 \n") == "\\1 \\n\n"


@pytest.mark.parametrize(
    ("text", "old", "words"),
    [
        ("aaa", "aa", "matches 2 times"),
        ("x\n\tif  a:\n", "    if a:", "line 2 differs only in white space"),
        ("x\n", "y", "does not occur"),
    ],
)
def test_a_replacement_needs_exactly_one_match(text, old, words):
    with pytest.raises(InputError, match=words):
        patch.replace_once("f", text, old, "")
