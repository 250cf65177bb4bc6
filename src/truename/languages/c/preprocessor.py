"""Make C and C++ parse without running the preprocessor, by blanking what only it understands.

A grammar reads `class API Foo : Bar {` as a function and loses the rest of the file to one `#if` in
the wrong place. Words in blanked text are still found, and classified by their neighbours.
"""

from __future__ import annotations

import re

from truename.syntax.dialect import words

_LITERAL = re.compile(
    r'//(?:\\\r?\n|[^\n])*|/\*[\s\S]*?\*/|R"([^ ()\\\n]{0,16})\([\s\S]*?\)\1"'
    r'|"(?:\\[\s\S]|[^"\\\n])*"|' + r"'(?:\\.|[^'\\\n]){1,8}'"
)
# The keyword, and a first name.
DIRECTIVE = re.compile(r"#[ \t]*(\w*)[ \t]*(\w*)(?:[^\\\n]+|\\\r?\n|\\)*")
_LINE_DIRECTIVE = re.compile(r"^[ \t]*(?=#)", re.MULTILINE)
_MACRO = re.compile(
    r"\b(?:_*[A-Z][A-Z0-9_]{2,}|__[a-z]\w+|_[A-Z][a-z]\w*_|_?[A-Z][A-Za-z]*_[A-Z][A-Z_]{3,})\b"
)
_SPACE = re.compile(r"\s*")
_BRACKET = re.compile(r"[();{]")
_CLASS_NAME = re.compile(r"(?:[A-Z_][A-Z0-9_]+\s+)*\w+(?:::\w+)*\s*(?:final\s*)?(?:\{|:(?!:)|<)")
_FORWARD_NAME = re.compile(r"\w+\s*;")
_TYPE_AND_NAME = re.compile(
    r"~\w|(?!(?:const|volatile)\s+\w+\s*[;=,)\[])[A-Za-z_]\w*"
    r"(?:\s*(?:::|<|[*&])|\s+[A-Za-z_~]|\s+\(\w+\)\s*\()"
)
_FUNCTION_NAME = re.compile(r"[A-Za-z_][\w:~]*\s*\(")
_AFTER_ANNOTATION = re.compile(r"[;{=:,]|[A-Z_]|(?:const|noexcept|override|final)\b")
# `API_FUNC(int) name(`: without its arguments, the macro passes for the type.
_WRAPPED_TYPE = re.compile(
    r"^(?:static |extern )?\w*[A-Z]{2}\w*(\([^()\n;]*\))\s+(?![A-Z0-9_]+\b)\**\w+\s*[(;=\[]", re.MULTILINE
)
_TRAILERS = words("const noexcept override final volatile")
_NO_TYPE = words("""
    static const extern inline virtual explicit constexpr volatile typedef struct class union enum friend
    return else do case goto new delete throw sizeof typename using namespace operator mutable register
    public private protected if while for switch co_return co_await template""")


def blank(text: str) -> str:
    bare = _LITERAL.sub(
        lambda found: " " * len(found[0]) if found[0][0] == "/" else '"' * len(found[0]), text
    )
    hidden, directives = _directives(bare)
    hidden += [found.span(1) for found in _WRAPPED_TYPE.finditer(_without(bare, directives + hidden))]
    hidden += _macros(_without(bare, directives + hidden))
    return _without(text, hidden)


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if end > max(start, done):
            start = max(start, done)
            # A line end comes first, as the grammar lets a `#define` with trailing blanks run on.
            parts += (text[done:start], "\n".ljust(end - start))
            done = end
    return "".join((*parts, text[done:]))


def _directives(bare: str) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """What to hide from the grammar, and every directive.

    All branches of a condition stay, but for the later ones where the first leaves a bracket open.
    """
    hidden: list[tuple[int, int]] = []
    directives: list[tuple[int, int]] = []
    # For each open condition: where its branch starts, and whether that branch is to go.
    branches: list[tuple[int, bool]] = []
    listing = False
    for line in _LINE_DIRECTIVE.finditer(bare):
        found = DIRECTIVE.match(bare, line.end())
        if found is None or (directives and found.start() < directives[-1][1]):
            continue
        start, end = found.span()
        directives.append((start, end))
        code = _back(bare, start)
        # The grammar takes no directive among an enum's members or a call's arguments.
        listing = (
            listing if len(directives) > 1 and code <= directives[-2][1] else bare[code - 1 : code] == ","
        )
        if found[1] != "include" or listing:
            hidden.append((found.end(2) if found[1] == "define" and not listing else start, end))
        if found[1] in ("if", "ifdef", "ifndef"):
            branches.append((end, False))
        elif branches and found[1].startswith(("el", "endif")):
            begin, drop = branches.pop()
            if drop:
                hidden.append((begin, start))
            if found[1] != "endif":
                body = bare[begin:start]
                drop = drop or body.count("{") != body.count("}") or body.count("(") != body.count(")")
                branches.append((end, drop))
    return hidden, directives


def _macros(bare: str) -> list[tuple[int, int]]:
    """The uses of macros that stand where the grammar allows no name."""
    hidden: list[tuple[int, int]] = []
    # Where the code before the latest hidden macro ends.
    resume = 0
    for found in _MACRO.finditer(bare):
        start = found.start()
        if hidden and start < hidden[-1][1]:
            continue
        before = _back(bare, start)
        if hidden and before == hidden[-1][1]:
            before = resume
        end = _arguments_end(bare, found.end())
        if _is_noise(bare, before, found, end):
            hidden.append((start, end))
            resume = before
    return hidden


def _is_noise(bare: str, before: int, macro: re.Match[str], end: int) -> bool:
    after = _forward(bare, end)
    last, word = bare[before - 1 : before], _word_before(bare, before)
    called = end > macro.end()
    trails = last == ")" or word in _TRAILERS
    if trails and _AFTER_ANNOTATION.match(bare, after) and _ends_parameters(bare, before):
        return True
    if macro[0].startswith("__") and macro[0][2].islower():
        return macro[0] in ("__extension__", "__restrict", "__inline", "__extern_inline", "__always_inline")
    if word in ("class", "struct", "union", "enum"):
        return bool(_CLASS_NAME.match(bare, after) or (word == "class" and _FORWARD_NAME.match(bare, after)))
    if word in _NO_TYPE or last in ("", ";", "{", "}", ":", ">", '"', "]"):
        if _TYPE_AND_NAME.match(bare, after):
            return True
        # A macro on a line of its own, unless it is the return type of a function on the next.
        alone = not word and "\n" in bare[end:after] and (bare[after : after + 1].isidentifier() or called)
        ends = bare[after : after + 1] in ("", "}") or bare[after].isidentifier()
        return (
            alone
            and ends
            and (called or not _FUNCTION_NAME.match(bare, after) or bool(_MACRO.match(bare, after)))
        )
    if not called and (word or last in "*&") and _FUNCTION_NAME.match(bare, after):
        return True
    if word and bare[after : after + 1] in (";", "=", "{", ","):
        # `int count GUARDED_BY(lock);`
        earlier = _back(bare, before - len(word))
        typed = bare[earlier - 1 : earlier] in ("*", "&", ">") or _word_before(
            bare, earlier
        ) not in _NO_TYPE | {""}
        return (
            typed and word not in ("int", "long", "char", "short", "double") and (called or "_" in macro[0])
        )
    return False


def _ends_parameters(bare: str, end: int) -> bool:
    """Whether the text ends in a function's parameters and qualifiers, not in a cast or a condition."""
    while (word := _word_before(bare, end)) in _TRAILERS:
        end = _back(bare, end - len(word))
    depth = 0
    for offset in range(end - 1, max(end - 2000, -1), -1):
        depth += (bare[offset] == ")") - (bare[offset] == "(")
        if depth <= 0:
            name_end = _back(bare, offset)
            name = _word_before(bare, name_end)
            operator = "operator" in bare[max(name_end - 12, 0) : name_end]
            return bare[offset] == "(" and (operator or (bool(name) and name not in _NO_TYPE))
    return False


def _arguments_end(bare: str, offset: int) -> int:
    """Past the parentheses that follow on the same line, if any do."""
    if not bare.startswith(("(", " ("), offset):
        return offset
    depth = 0
    for found in _BRACKET.finditer(bare, offset, offset + 2000):
        if found[0] in ";{":
            break
        depth += 1 if found[0] == "(" else -1
        if not depth:
            return found.end()
    return offset


def _back(bare: str, offset: int) -> int:
    while offset:
        window = bare[max(offset - 256, 0) : offset]
        kept = len(window.rstrip())
        offset -= len(window) - kept
        if kept:
            break
    return offset


def _forward(bare: str, offset: int) -> int:
    found = _SPACE.match(bare, offset)
    return found.end() if found else offset


def _word_before(bare: str, end: int) -> str:
    start = end
    while start and (bare[start - 1].isalnum() or bare[start - 1] == "_"):
        start -= 1
    return bare[start:end]
