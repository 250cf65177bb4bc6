import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truename.text import jsonc

COMMENTED = """\
// top
{
    /* block, } */
    "url": "http://a/*b*/,]", // beside
    "list": [1, 2,],
    "servers": {
        "other": {"command": "x"} // theirs
    },
}
"""


def test_comments_and_trailing_commas_read_as_the_clean_text_does():
    expected = {"url": "http://a/*b*/,]", "list": [1, 2], "servers": {"other": {"command": "x"}}}
    assert jsonc.loads(COMMENTED) == expected
    assert jsonc.loads("\ufeff" + COMMENTED.replace("\n", "\r")) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('{\n/* a\n b */\n"a" 1}', 4),
        ('{\n"a": 1\n/* open }', 3),
        ("{}\n/*/", 2),
        ("[\n,]", 2),
        ("[1,\n,]", 2),
        ('{\n"a": "open // \n}', 2),
        ("", 1),
        pytest.param("[" * 200_000, 1, id="deep"),
        pytest.param("1" * 10_000, 1, id="digits"),
    ],
)
def test_an_error_has_its_true_line(text, line, newline):
    with pytest.raises(json.JSONDecodeError) as caught:
        jsonc.loads(text.replace("\n", newline))
    assert caught.value.lineno == line


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_new_member_follows_the_style_of_its_file(newline):
    before = COMMENTED.replace("\n", newline)
    after = jsonc.put(before, ["servers", "ours"], {"a": 1})
    added = '"x"}, // theirs\n        "ours": {\n            "a": 1\n        }\n'
    assert after == COMMENTED.replace('"x"} // theirs\n', added).replace("\n", newline)
    assert jsonc.delete(after, ["servers", "ours"]) == before


def test_a_deleted_name_does_not_return_from_a_duplicate():
    assert jsonc.loads(jsonc.delete('{"a": 1, "b": 2, "a": 3}', ["a"])) == {"b": 2}


GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", " // note, ]\n", "/* note } */", "\n  // note\n  "])


@st.composite
def objects(draw):
    names = draw(st.lists(st.sampled_from("abc"), unique=True))
    values = st.sampled_from(["1", '"//"', "[]", "{}", "[1, {},]"])
    members = [f'{draw(GAPS)}"{name}": {draw(values)}{draw(GAPS)}' for name in names]
    trailing = draw(st.sampled_from(["", ","])) if names else ""
    return f"{draw(GAPS)}{{{','.join(members)}{trailing}{draw(GAPS)}}}{draw(GAPS)}"


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(objects(), st.sampled_from("abcd"))
def test_an_edit_changes_one_value_and_no_comment(text, name):
    data = jsonc.loads(text)
    put, deleted = jsonc.put(text, [name], {"k": ["é"]}), jsonc.delete(text, [name])
    assert jsonc.loads(put) == data | {name: {"k": ["é"]}}
    assert jsonc.loads(deleted) == {key: value for key, value in data.items() if key != name}
    assert put.count("note") == deleted.count("note") == text.count("note")
