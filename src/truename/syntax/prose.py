"""Whether a word in a string, a comment or a file with no grammar is read by a program or by people."""

from __future__ import annotations

import re

from truename.syntax import markup
from truename.syntax.dialect import words
from truename.syntax.facts import PROSE, Form, Reading
from truename.syntax.textual import is_in_a_path, is_translated, qualifier
from truename.text.cache import CacheKey
from truename.text.document import Document

# How far the text around a word is read.
_REACH = 400
_IS_A_DOCUMENT = CacheKey[bool]()
# What leads to a class or a member in `App\Mail\Sender::send`.
_NAMESPACE = re.compile(r"(?<![\w:./\\])\\*((?:[A-Z]\w*\\+)+(?:[A-Z]\w*::)?)\Z")
_SENTENCE = re.compile(r"(?<![\w.$/<-])[A-Za-z][a-z']*(?:,? [a-z][a-z']*)+(?![\w(=]|\.\w)")
# Words that run on in code as they do in a sentence.
_CODE_WORDS = words("""
    and or not in is if else elif for from import as return new lambda def class await async let const var
    select where order by group desc asc on join set null like with of print exec""")
_OPERATOR = re.compile(r" (?:[-+*/%<>]|[=!<>]=|&&|\|\|) ")
_QUERY = re.compile(
    r"\b(?:SELECT|WHERE|ORDER BY|GROUP BY|INSERT INTO|UPDATE \S+ SET)\b"
    r"""|(?<=["'`])\s*select\s[^"]*?\bfrom\s[^"]*?\b(?:where|join|order by|group by)\b"""
)
_IMPORT = re.compile(r"(?:^|[;\"']|\\n)\s*(?:from [\w.]+ )?import [\w{( ,]*\Z")
# The flag by which Go's linker sets a variable. It ignores one that does not exist.
_LINKED = re.compile(r"""-X[ =]+\\?["']?[\w./$(){}-]+\.\Z""")
_INLINE_PROGRAM = re.compile(r"\b(?:python[\d.]* (?:-\w+ )*-c|(?:node|tsx|bun) (?:-\S+ )*(?:-e|-p|--eval)) ")
# A field of a GraphQL schema or query is served by the member of its name.
_SCHEMAS = (".graphql", ".graphqls", ".gql")
_SCHEMA_START = re.compile(r"""(?:\b(?:gql|graphql|buildSchema)\(?|\b[tT]ype_?[dD]efs = )["'`]|#graphql""")
_SCHEMA_FIELD = re.compile(r"[(:]")
# The files in which tests record the values that they expect.
_SNAPSHOTS = (".snap", ".ambr")
_NAME_LIST = re.compile(r"\s*[-+]?[\w.]+(?:\s*,\s*[-+]?[\w.]+)+,?\s*")
_CODE_MARK = re.compile(r"[(){}\[\]<>=*&:]")
_WORD_LIST = re.compile(r"[\w\s,]+")
_FIELD_START = re.compile(r"(?:(?<!\{)\{[\w.\[\]]*|%\(|<\w*:|/<|(?:^|[/ =(]):|\$)\Z")
_FIELD_END = re.compile(r"[\w.\[\]]*(?:[!:][^{}\s]*)?\}|\)[-+#0 \d.]*[a-z]|>")
_PAGE = re.compile(r"\A\s*<(?!\?xml)[\s\S]*<(?:p|div|span|li|h[1-6]|body|a href)\b")
_ELEMENT = re.compile(r"(?m)^<(?:p|div|span|ul|li|h[1-6]|body|html|form|script|a href)\b")
_INLINE_KEY = re.compile(r"""(?:^|[\s{,\[])["']?(?:[\w-]+\.)*\Z""")
_LINE_KEY = re.compile(r"""\s*(?:- +|export +|ENV +|ARG +|set +)?["']?(?:[\w-]+\.)*\w*\Z""")
_VALUE_START = re.compile(r"""(?:^\s*-|[:=,\[>])\s*["']?\Z""")
# The start of a list by which a manifest describes its package to people.
_DESCRIBING = re.compile(
    r"""(?m)^\s*"?(?:keywords|classifiers|categories|authors|maintainers)"? ?[:=] ?\[[^\]]*\Z"""
)
_VALUE_END = re.compile(r"""["']?\s*(?:$|[,\]}<#])""")
_COMMENT = re.compile(r"(?:^\s*(?:;|//|\{#|/?\*)|(?:^|\s)#(?![{!\w]))")
_SELECTORS_BEFORE = re.compile(r"(?:[-\w #.:>*,&]*[ >,])?")
_RULE = re.compile(r"[A-Z](?:[-\w #.:!>*,]|(?<=,)\r?\n)*\{\s*(?:/\*|[-a-z]+: )")
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*"|(?<!\w)'[^'\n]*'|(?<!\S)(?:#|//+|--) .*""")
# What precedes the extension in an argument like `"dogs.db"`.
_QUOTED_STEM = re.compile(r"""\(["'][\w/-]+\.\Z""")
# The documents that tell of earlier versions, whose examples stay as they were.
_HISTORY = re.compile(
    r"(?i)(?:^|/)(?:change(?:s|log)|history|news|release[-_]?notes|releases/[^/]*)(?:\.\w+)?\Z"
)
_VERSION_HEADING = re.compile(r"(?m)^(?:#+ \[?)?(?:[A-Z][\w-]* )?v?\d+\.\d")
_RUN_LINE = re.compile(r"\s*(?:>>>|\.\.\.) ")
# What may follow the fence of an example that is run. Any other word names another language, or opts out.
_RUN_FENCE = re.compile(r"(?:[\s,]|rust|no_run|should_panic|compile_fail|edition\d+|E\d+)*")
_DIRECTIVE = re.compile(
    r"\s*(?:\.\. auto\w+::|\.\. [\w:-]+:: [\w.]+\.\Z|:(?:pyobject|members|func|module):\s"
    r"|::: |```\{auto\w+\}|//(?:[a-z]+:[a-z]|export )|#\s*type:(?!\s*ignore)"
    r"|(?:/?\*+ )?@(?:dataProvider|depends) "
    r"|//\s*@[A-Z]\w+\s.*(?:\{object\}|\{array\}|\sbody)\s+[\w.\[\]]*\Z)"
)
# The option that lists the members of the class, or the names of the module, of the directive above it.
_MEMBER_LIST = re.compile(r"\s*:members:\s")
_AUTOCLASS = re.compile(r"(?:\.\. auto(?:class|module|exception)::|\{auto(?:class|module)\}) ([\w.]+)")
_KEY_BEFORE = re.compile(
    r"(?:[\w)\]}]\[|\.(?:[gG]et(?:list|All)?|pop|setdefault|has|group|[sS]et)\(|[=!]=|\bcase)\s*[\"'`]\Z"
)
_KEY_AFTER = re.compile(r"[\"'`]\s*(?:[=!]=|(?:not )?in\b)")
_SHOWN_ATTRIBUTE = re.compile(r"""\s(?:className|htmlFor|aria-\w+|data-test\w*)=["']\Z""")
# A tag's attribute whose value only a browser reads, and a class of a style sheet in an expression.
_FOR_A_BROWSER = re.compile(
    r"""(?:<[a-z](?:[^<>]|=>)*\s(?:role|autoComplete|inputMode|rel|placeholder|alt)="""
    r"""|<(?:[iI]nput|[bB]utton)\b(?:[^<>]|=>)*\stype="""
    r"""|(?:\bclassName=\{|\b(?:cn|clsx|class[nN]ames|twMerge)\()(?:[^(){}\[\]]|\([^()]*\))*)["']\Z"""
)
_PAIR_BEFORE = re.compile(r"[{,]\s*[\"'`]\Z")
_JSON_BEFORE = re.compile(r"""[{,]\s*\\?"\Z""")
_JSON_AFTER = re.compile(r"""\\?"\s*:""")
# A call whose string is the message of an error, a log or a failed test.
_MESSAGE = re.compile(
    r"\b(?:\w*(?:Error|Exception|Warning)|(?:Error|Fatal|Log|Skip|Wrap|Panic)f?|panic!?|errors\.New"
    r"|(?:log|logger|logging|warnings)\.\w+|console\.(?:error|warn))\(\s*(?:err,\s*)?\Z"
)
_STORED = re.compile(r"(?:^\s*(?:self\.|this\.)?[\w\s:]*\s=|\breturn|\b(?:[pP]rint\w*!?|log)\()\s*[\"'`]\Z")
_PRINTED = re.compile(
    r"(?:(?<![\w.])print(?:ln!)?|\b(?:fmt\.P|out\.p)rint(?:ln)?"
    r"|\b(?:console|log|logger|logging)\.(?:log|trace|debug|info|warn|warning|error))\(\s*[\"'`]\Z"
)


def use_of_string(text: str, start: int, end: int) -> Form:
    """Return how code uses a string that is exactly the word between two offsets."""
    wide = text[max(0, start - _REACH) : start]
    before = wide.rpartition("\n")[2]
    pair = text.startswith(":", end + 1) and _PAIR_BEFORE.search(wide)
    if pair or _KEY_BEFORE.search(before) or _KEY_AFTER.match(text, end):
        return "key"
    is_shown = _SHOWN_ATTRIBUTE.search(before) or is_translated(before) or _PRINTED.search(before)
    if is_shown or _FOR_A_BROWSER.search(wide):
        return "prose"
    return "stored" if _STORED.search(before) else "name"


def in_string(text: str, start: int, end: int, literal: tuple[int, int]) -> Reading:
    """Return how a word reads in a longer string, given that string's span with its quotes."""
    opening = re.compile(r"[\w@$#]*[\"'`]+").match(text, literal[0], start)
    first = opening.end() if opening else literal[0]
    last = max(end, len(text[literal[0] : literal[1]].rstrip("\"'`#")) + literal[0])
    before, after = _line_around(text, start, end, first, last)
    if _follows_a_prompt(text, start, before):
        return _in_example(before, after)
    if inside := markup.in_tag(text, start, end, first, last):
        return inside
    if bound := markup.in_quoted_markup(text, start, after, first, last):
        return bound
    if _is_selector(text, start, before):
        return Reading("selector")
    receiver = qualifier(before)
    opened = (
        None
        if (before == "$" and not after) or (receiver and before.endswith("$"))
        else _FIELD_START.search(before)
    )
    if opened and (opened[0][-1] in ":$" or _FIELD_END.match(after)):
        return Reading("field", "" if opened[0].endswith(":") else receiver)
    if _IMPORT.search(before) or _LINKED.search(before):
        return Reading("code")
    if _SCHEMA_FIELD.match(after) and _SCHEMA_START.search(text, max(0, first - 40), first + 12):
        return Reading("name")
    if _JSON_BEFORE.search(text, max(first, start - _REACH), start) and _JSON_AFTER.match(after):
        return Reading("key")
    line = before + text[start:end] + after
    if text.startswith(".split(", literal[1]) and _WORD_LIST.fullmatch(line):
        return Reading("name")
    if _is_sentence(line) and not markup.holds(_QUERY, text, first, last):
        return PROSE
    if is_in_a_path(before, after):
        return Reading("path")
    if _NAME_LIST.fullmatch(line) or (before in ("", "-", "+", "^", "=", "@", "$") and not after):
        return Reading("name", receiver)
    if " " in line and _MESSAGE.search(text, max(0, literal[0] - 80), literal[0]):
        return PROSE
    joined = receiver or re.match(r"\(|\[|\.[^\W\d]", after) or (before.endswith("(") and " " not in line)
    operates = _OPERATOR.search(line) and not re.search(r"%[sd]|[{}:]", line)
    return (
        Reading("expression", receiver)
        if joined or operates or markup.holds(_QUERY, text, first, last)
        else PROSE
    )


def in_comment(text: str, start: int, end: int, runs_examples: re.Pattern[str] | None = None) -> Reading:
    """Return how a word reads in a comment or a docstring.

    `runs_examples` matches the lines of a comment whose fenced examples the language's tools run.
    """
    before, after = _line_around(text, start, end, 0, len(text))
    if _follows_a_prompt(text, start, before):
        return _in_example(before, after)
    if _MEMBER_LIST.match(before) and (kinds := _AUTOCLASS.findall(text, max(0, start - _REACH), start)):
        return Reading("code", kinds[-1])
    if _DIRECTIVE.match(before) or _DIRECTIVE.match(before.rpartition("  ")[2]):
        return Reading("code", qualifier(before))
    if runs_examples and runs_examples.match(before):
        above = reversed(text[max(0, start - 20 * _REACH) : start].split("\n"))
        fences = []
        for line in above:
            if not runs_examples.match(line):
                break
            fences += re.findall(r"```(.*)", line)
        if len(fences) % 2 and _RUN_FENCE.fullmatch(fences[0]):
            return Reading("code", qualifier(before))
    return PROSE


def in_unparsed_code(text: str, start: int, end: int) -> Reading | None:
    """Return how a word reads in a comment or a string of code that has no grammar, or None if it is code."""
    first = max(text.rfind("\n", 0, start) + 1, start - _REACH)
    for found in _STRING_OR_COMMENT.finditer(text, first, end + _REACH):
        if found.start() < start < found.end():
            if found[0][0] not in "\"'":
                return PROSE
            is_whole = found[0][1:-1] == text[start:end]
            return (
                Reading(use_of_string(text, start, end))
                if is_whole
                else in_string(text, start, end, found.span())
            )
    return None


def is_in_example(text: str, offset: int) -> bool:
    """Return whether an offset of a Markdown document is in a fenced block that a test runner would run."""
    fences = re.findall(r"```(.*)", text[:offset])
    return bool(len(fences) % 2) and bool(_RUN_FENCE.fullmatch(fences[-1]))


def is_in_a_session(document: Document, offset: int) -> bool:
    """Return whether an offset is on a line of an example that starts with an interpreter's prompt."""
    return _follows_a_prompt(document.text, offset, _line_around(document.text, offset, offset, 0, offset)[0])


def _is_a_history(document: Document) -> bool:
    """Return whether a document tells of earlier versions. Its name alone may be that of a feature."""
    return bool(_HISTORY.search(document.path) and _VERSION_HEADING.search(document.text))


def in_file(document: Document, start: int, end: int, *, is_page: bool = False) -> Reading:
    """Return how a word reads in a template, a config, a script or a document, whatever its extension.

    `is_page` is for the markup that stands around the code of a source file.
    """
    text, role = document.text, document.kind.role
    if is_page or (role == "other" and _PAGE.search(text, 0, 4 * _REACH)):
        role = "template"
    if role == "prose" and _is_a_history(document) and not markup.in_tag(text, start, end, 0, len(text)):
        return PROSE
    before, after = _line_around(text, start, end, 0, len(text))
    if (reading := in_comment(text, start, end)) != PROSE:
        return reading
    if role == "prose" and (before.count("`") % 2 or text.count("```", 0, start) % 2):
        return PROSE
    if inside := markup.in_tag(text, start, end, 0, len(text)):
        return inside
    if role in ("template", "prose") and (inside := markup.in_script(text, start, before)):
        return inside
    receiver = qualifier(before)
    if _FIELD_START.search(before) and before[-1:] not in ":$" and _FIELD_END.match(after):
        return Reading("field", receiver)
    if document.path.endswith(_SNAPSHOTS) and _is_setting(before, after):
        return Reading("setting")
    if role == "data" and _is_selector(text, start, before):
        return Reading("selector")
    if document.path.endswith((".csv", ".tsv")) and document.line_of(start) == 1:
        return Reading("key")
    if role in ("prose", "data") or _COMMENT.search(before) or markup.is_in_a_comment(text, start):
        return PROSE
    if role == "config" and _DESCRIBING.search(text, max(0, start - 4 * _REACH), start):
        return PROSE
    if _IMPORT.search(before) or _LINKED.search(before):
        return Reading("code")
    if _INLINE_PROGRAM.search(before) and (receiver or before.endswith(".") or after.startswith("(")):
        return Reading("code", receiver)
    if document.path.endswith(_SCHEMAS) and _SCHEMA_FIELD.match(after):
        return Reading("name")
    if (namespace := _NAMESPACE.search(before)) and not after.startswith(("\\", ".")):
        return Reading("code", namespace[1].rstrip("\\:"))
    is_markup = role == "template" or (role != "host" and text.lstrip().startswith("<"))
    if is_markup and (
        inside := markup.in_element(text[max(0, start - _REACH) : start], after, role == "template")
    ):
        return inside
    if is_in_a_path(before, after):
        return Reading("path")
    if not is_markup and _is_setting(before, after):
        return Reading("setting")
    if role == "host" or text.startswith("#!"):
        return Reading("code", receiver)
    if receiver or after.startswith("("):
        return Reading("script" if role == "template" else "expression", receiver)
    if role == "template":
        return PROSE
    if _VALUE_START.search(before) and _VALUE_END.match(after):
        return Reading("value")
    return Reading("expression") if re.match(r"\.[^\W\d]", after) else PROSE


def _line_around(text: str, start: int, end: int, first: int, last: int) -> tuple[str, str]:
    """Return the text before and after a span on its line, within the offsets `first` and `last`."""
    before = text[max(first, start - _REACH) : start].rpartition("\n")[2]
    return before, text[end : min(last, end + _REACH)].partition("\n")[0].rstrip("\r")


def _is_selector(text: str, start: int, before: str) -> bool:
    """Return whether a word is a type's name in the selectors of a style sheet's rule."""
    return bool(_SELECTORS_BEFORE.fullmatch(before) and _RULE.match(text, start, start + _REACH))


def _is_sentence(line: str, least_words: int = 2) -> bool:
    runs = (
        [word for word in re.split(r",? ", run) if word not in _CODE_WORDS] for run in _SENTENCE.findall(line)
    )
    return not _NAME_LIST.fullmatch(line) and any(len(run) >= least_words for run in runs)


def _is_setting(before: str, after: str) -> bool:
    """Return whether a word is the key of a config, or an environment variable."""
    if re.search(r"\$\{?\w*\Z", before) and not qualifier(before):
        return True
    if _LINE_KEY.match(before) and re.match(r"""["']?\s*(?:=|:(?!\w))|\]""", after):
        return True
    quoted = before.endswith(("'", '"')) and re.match(r"""["']\s*:""", after)
    return bool(_INLINE_KEY.search(before) and (quoted or re.match(r"=\S", after))) or before + after == "[]"


def _follows_a_prompt(text: str, start: int, before: str) -> bool:
    """Return whether a word is on a line of an example. Dots alone also start a sentence that trails on."""
    if not _RUN_LINE.match(before):
        return False
    above = text[max(0, start - len(before) - _REACH) : start - len(before)].split("\n")[-2:-1]
    return before.lstrip().startswith(">>>") or any(">>>" in line or "..." in line for line in above)


def _in_example(before: str, after: str) -> Reading:
    is_a_file = _QUOTED_STEM.search(before) and after.startswith(("'", '"'))
    if re.search(r"\s# ", before) or is_a_file:
        return Reading("path") if is_a_file else PROSE
    return Reading("code", qualifier(before))


def is_for_people(text: str, start: int, end: int) -> bool:
    """Return whether a word of a file with no grammar stands in a comment or a sentence."""
    before, after = _line_around(text, start, end, 0, len(text))
    is_comment = _COMMENT.search(before) or " // " in before or markup.is_in_a_comment(text, start)
    return bool(is_comment) or (
        _is_sentence(before + text[start:end] + after, least_words=3)
        and not _CODE_MARK.search(before[-2:] + after[:2])
    )


def is_a_document(document: Document) -> bool:
    """Return whether a file that may hold any text is a page, or has sentences on many of its first lines."""

    def read() -> bool:
        lines = [line for line in document.text[: 50 * _REACH].split("\n") if line.strip()]
        sentences = sum(
            _is_sentence(line[:_REACH], least_words=4) and not _COMMENT.search(line) for line in lines
        )
        return sentences > max(3, len(lines) / 5) or bool(_ELEMENT.search(document.text, 0, 50 * _REACH))

    return document.kind.role in ("other", "template") and document.cache.compute(_IS_A_DOCUMENT, read)
