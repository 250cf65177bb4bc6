"""How the keys of JavaScript's objects reach JSON, and what TypeScript takes on trust."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from truename import syntax
from truename.languages.javascript.readers import claims, tables
from truename.languages.semantics.formats import Claim, Formats
from truename.syntax import Declaration, Site, arguments, readings, textual
from truename.syntax.destinations import Library
from truename.syntax.dialect import words
from truename.syntax.trail import field
from truename.text.document import Document

_CLIENT = r"\b(?:\w*(?:[hH]ttp\w*|[aA]xios\w*|[aA]pi|[cC]lient)|request|ky|got)"
# A generic type whose arguments describe what a request or a response carries.
_MESSAGE_TYPE = re.compile(r"(?:Request(?:Handler)?|Response|Reply)<(?:[^<>()=]|<[^<>]*>)*\Z")
# The head of a function that vouches for the type of a value of which nothing is known.
_GUARD = re.compile(r"\(\s*(\w+): (?:unknown|any),?\s*\): (?:asserts )?\1 is \Z")
_LISTS_KEYS = re.compile(r"\bObject\.(?:keys|entries)\(|\bfor \(\w+ \w+ in ")
_MARKUP_SPREAD = re.compile(
    r"""(?<=[\w"'}])(?<!return)\s+\{\s*\.\.\.(?P<braced>\w+)\s*\}|\bv-bind="(?P<bound>[\w$]+)\""""
)
_WHOLE_OBJECT = re.compile(r"\bthis\b(?![.?\[])")
_TAG = re.compile(r"(?<!\w)<(\w+)")
# A pattern that leaves NAME what it does not pick. Group 1 is what it picks.
_REST = r"\{((?:[^{}]|\{[^{}]*\})*)\.\.\.NAME,?\s*\}\s*[:=,)]"
# Declares NAME as all that a component is given.
_WHOLE_PROPERTIES = (
    r"\(\s*NAME(?::|(?:, \w+)?\) =>)|\bNAME(?:: \w+)? = (?:\$props|defineProps|withDefaults)\b"
)
_GIVING_BACK = words("""
    Object.freeze Object.seal Object.assign Object.fromEntries structuredClone Array.from Promise.resolve
    Promise.all""")
_LOGGING = re.compile(r"\b(?:console|log|logger)\.(?:log|trace|debug|info|warn|error|table)\(")
# What follows a value that is cast, perhaps by way of `unknown`, to the type in group 1 or to a mock of it.
_CAST = re.compile(
    r"\s+as (?:(?:unknown|any|never) as )?(?:(?:\w+\.)?(?:Mocked\w*|Partial)<)?(\w+)(?![\w.\[])"
)
_INDEXED_DB = re.compile(r"\b(?:IDBObjectStore|objectStore|openDB)\b")
_PUT = re.compile(r"(?i:store|db)(?:\([^()]*\))?\.(?:put|add)\(")
_AROUND_A_KEY = words("pair method_definition object array as_expression satisfies_expression")
# A parameter of a library's function that takes an object with any keys.
_TAKES_DATA = re.compile(
    r"[(,]\s*(?:\.\.\.)?\w+\??: (?:[\w.\[\]]+ \| )*(?:any\b|unknown\b|object\b|Record<string|\{ ?\[)"
)
# Functions that only keep, show, test or compare a value.
_KEEPING = re.compile(
    r"log|trace|debug|info|warn|error|fatal|dir|table|inspect|format|emit|next|provide|setContext|push|abort"
    r"|(?:is|has|assert)(?:[A-Z]\w*)?|ok|\w*[eE]qual\w*|size|\w*Error|\w*Exception"
)
# The head of a generic function, with its first type parameter.
_GENERIC_RESULT = re.compile(r"<(\w+)\b[^(]*>\s*\((?P<parameters>.*)\)", re.DOTALL)


class JavaScriptFormats(Formats):
    encoder_call = re.compile(
        r"\b(?:JSON5?|ya?ml|YAML|TOML|qs)\.(?:stringify|dump)\(|\b(?:res|c|\w*[rR]esponse)(?:\.status\(\w+\))?\.json\("
        r"|(?<![\w$.])(?<!function )stringify\((?![^()]*\)[^(){};\n]*\{)"
        r"|\bObject\.assign(?=\([\w.]*\.(?:style|dataset|env),)\("
        rf"|\bnew URLSearchParams\(|{_CLIENT}\.(?:post|put|patch)[<(]"
        rf"""|(?:\b\$?o?fetch|{_CLIENT}\.(?:get|delete))(?:<[^()]*>)?\((?=\s*(?:["'`]|\w*[uU]rl\b))"""
    )
    needs_reflection = True
    library = Library(
        containers=re.compile(r"\[\]|\b(?:Map|Set|Record|Iterable|Iterator|(?:Readonly)?Array)<"),
        wrappers=re.compile(r"\b(?:Promise|Readonly|Partial)<"),
        self_names=words("this"),
        copying=words("values filter slice concat sort toSorted reverse toReversed flat"),
        pairing=words("entries"),
        pairing_functions=words("Object.entries"),
        picking=words("get pop shift at find findLast"),
        adding=words("push unshift add set append insert"),
        visiting=words("map flatMap forEach some every filter find findLast"),
        resolving=words("then"),
        mapping=words("map"),
        chaining=words("flatMap then"),
    )
    stays_inside = re.compile(r"\b(?:console|log|logger|debug|\w*Error|JSON\.parse)[.(]")
    decoder_call = re.compile(
        r"(?i:\b(?:json5?|ya?ml|toml|ini)\.(?:parse|load)\(|\breadJSON\w*[<(])|\.json(?:<.*>)?\(\)"
        r"|(?:\b(?:o?fetch|axios|useSWR)|Fetch)[<(]|\.(?:post|put|patch|request|query|all|opts)<"
        r"""|\.(?:post|put|patch|request)\(\s*(?:["'`](?:/|http|\$\{)|\w*(?:[uU]rl|URL|[pP]ath)\b)"""
        rf"|{_CLIENT}\.(?:get|post|put|patch|request)[<(]|\bfromEntries\(.*(?:[fF]ormData|[pP]arams)\b"
        r"|(?:\b(?:process|import\.meta)\.env|\breq(?:uest)?\.(?:body|query|params)"
        r"|\.dataset|\.groups(?= as ))(?![.?\[\w])"
    )
    enum_lookup = r"""\bOWNER\[(?!["'`]\w+["'`]\]|\])"""
    enum_listing = r"\bObject\.(?:values|keys|entries)\(OWNER\)|\bin OWNER\b(?!\.)"
    key_listing = r"""\bObject\.(?:keys|entries)\([\w.]*\bOWNER\)|\bin OWNER\b(?!\.)|\bOWNER\[(?!["'\d])"""
    value_listings = tuple(
        re.compile(pattern.replace("VALUE", r"(?:[\w$]+\.)*(?P<value>[\w$]+)"))
        for pattern in (
            r"\bfor \(\w+ \[?(?P<key>\w+)(?:, \w+\])? (?:in |of Object\.(?:keys|entries)\()VALUE\)",
            r"\bObject\.(?:keys|entries)\(VALUE\)(?:\s*\.\w+\((?:[^()]|\([^()]*\))*\))*?"
            r"\s*\.(?:map|forEach|flatMap)\(\(?\[?(?P<key>\w+)",
            r"\bObject\.keys\(VALUE\)(?:\.sort\(\))?\.join\(",
        )
    )
    value_fillings = (
        re.compile(
            r"\bObject\.assign\((?:new |(?:[\w$]+\.)*)(?P<value>[\w$]+)(?:\([^()]*\))?, "
            r"(?:[\w$.]+, )*(?:await )?(?:JSON\.parse\(|[\w.]+\.json\(\)|req(?:uest)?\.(?:body|query)\))"
        ),
        # Data is claimed to be an object of a class, though it has none of the methods.
        re.compile(r"(?:\bJSON\.parse\((?:[^()]|\([^()]*\))*\)|\.json\(\))\)? as (?P<value>\w+)"),
        re.compile(r": (?P<value>\w+)(?:\[\])? = (?:await )?(?:JSON\.parse\(|[\w.]+\.json\(\))"),
        re.compile(rf"{_CLIENT}\.(?:get|post|put|patch)<(?P<value>\w+)"),
        re.compile(
            r"(?:\bfor \(\w+ \[?(\w+)(?:, \w+\])? (?:in |of Object\.(?:keys|entries)\()(?!\w*[oO]pt|this\b)"
            r"|\bObject\.(?:keys|entries)\((?!\w*[oO]pt|this\b)[\w$.]+\)\.forEach\(\(?\[?(\w+))"
            r".*?(?:\n.*?){0,3}?\b(?P<value>this)\[(?:\1|\2)\] = "
        ),
        # Where the data has a type, its keys follow a rename.
        re.compile(
            r"(?:\(|, )(\w+)(?:\??: (?:any|unknown|object|Record<string[^)]*))?(?: = \{\})?\) \{"
            r"[^{}]*\bObject\.assign\((?P<value>this), (?:\w+, )*\1\)"
        ),
    )
    member_choices = (
        re.compile(r"(?<![\w$.])(?:[\w$]+\.)*(?P<value>[\w$]+)\[(?P<name>[a-z][\w.]*)(?=[\][ ])"),
    )
    user_input = re.compile(r"req(?:uest)?\.(?:body|query|params)\b|(?:process\.)?argv\b")
    filling_by_keys = re.compile(
        r"\b(?:assign|setPrototypeOf|merge|extend|defaults|plainTo\w+)\(|\w\[[a-z]\w*\] = "
    )
    merging = (
        r"(?:\.\.\.|\b(?:assign|\w*[mM]erge\w*|defu|defaults\w*|extend)\((?:[^()]*, )?)"
        r"(?:[\w$]+\.)*(?:OWNER)\s*[,)}]"
    )
    name_member = "name"
    type_name = re.compile(r"(?:([\w$]+)\.constructor|(new)\.target|(?<![\w.])(this))\.name\b")
    column = re.compile(r"@(?:\w+Date)?Column\(")
    option = r"""(?:[oO]ption|flag)\(\s*["'`](?:-\w,? )?--(?:no-)?(NAME)(?![\w-])"""

    def type_names(self, document: Document) -> Iterator[re.Match[str]]:
        for found in super().type_names(document):
            # Only in a static member is `this` the class.
            around = syntax.enclosing(document, found.start()) if found[3] else None
            if not found[3] or (around and "static" in document.text[around.start : around.offset].split()):
                yield found

    def is_in_a_table(self, document: Document, member: Declaration) -> bool:
        is_static = member.kind == "field" and "static" in document.text[member.start : member.offset].split()
        return is_static or bool(member.parent and member.parent.kind in ("enum", "namespace"))

    def lists_table(self, document: Document, start: int, end: int) -> bool:
        return tables.is_listed(document, start, end)

    def computed_key(self, document: Document, start: int, end: int) -> str:
        return tables.computed_key(document, start, end)

    def only_writes_out(self, document: Document, name: int) -> bool:
        text, (start, end) = document.text, document.line_span(document.line_of(name))
        calls = (
            one
            for pattern in (self.encoder_call, _LOGGING)
            if pattern
            for one in pattern.finditer(text, start, end)
        )
        return text.startswith("toJSON(", name) or any(one.start() <= name < one.end() for one in calls)

    def stored_values(self, document: Document) -> Iterator[tuple[int, int]]:
        for call in _PUT.finditer(document.text) if _INDEXED_DB.search(document.text) else ():
            yield call.end(), arguments.span_after(document, call.end() - 1)[1]

    def is_encoded_by_name(self, document: Document, member: Declaration) -> bool:
        siblings = member.parent.children if member.parent else ()
        chosen = (document.text[one.start : one.end] for one in siblings if one.name == "toJSON")
        return member.kind == "field" and member.name[0] != "#" and all(map(_WHOLE_OBJECT.search, chosen))

    def is_decoded_by_name(self, document: Document, member: Declaration) -> bool:
        owner = member.parent
        # A class with no methods is often only the shape of some data.
        is_a_shape = (
            owner
            and owner.kind == "class"
            and all(one.kind in ("field", "constructor") for one in owner.children)
        )
        return bool(
            owner
            and (
                owner.kind in ("interface", "type")
                or (is_a_shape and self.is_encoded_by_name(document, member))
            )
        )

    def is_guarded(self, document: Document, kind: Site) -> bool:
        return bool(_GUARD.search(document.text, max(0, kind.offset - 200), kind.offset))

    def takes_data(self, document: Document, kind: Site) -> bool:
        if _MESSAGE_TYPE.search(document.text, max(0, kind.offset - 200), kind.offset) or self.is_guarded(
            document, kind
        ):
            return True
        if not document.text.endswith(" as keyof ", 0, kind.offset):
            return False
        # The keys that an object itself gives follow a rename.
        around = syntax.enclosing(document, kind.offset)
        return not _LISTS_KEYS.search(document.text, around.start if around else 0, kind.offset)

    def claims(self, document: Document, kind: Site) -> Iterator[Claim]:
        return claims.at(document, kind)

    def is_on_trust(self, claim: Claim, hover: str, types: Collection[str]) -> bool:
        return claims.is_on_trust(claim, hover, types)

    def reflects_on_fields(self, document: Document, function: Declaration) -> bool:
        return not _KEEPING.fullmatch(function.name) and bool(
            _TAKES_DATA.search(document.text, *function.signature)
        )

    def tags_given(self, document: Document, kind: Site, member: str) -> Iterator[Site]:
        text, is_host = document.text, document.kind.host
        around = None if is_host else syntax.enclosing(document, kind.offset)
        # A type that is named in the body is not that of the properties.
        blocks = (
            first for node, first, _ in syntax.ranges(document, kind.offset) if node == "statement_block"
        )
        around = None if around and any(first > around.start for first in blocks) else around
        start, end = (around.start, around.end) if around else (0, len(text) if is_host else 0)
        for spread in _MARKUP_SPREAD.finditer(text, start, end):
            tags = list(_TAG.finditer(text, start, spread.end()))
            if tags and _holds(spread["braced"] or spread["bound"], member, text[start:end]):
                yield Site(tags[-1][1], tags[-1].start(1), "use")

    def cast_of_literal(self, document: Document, key: int) -> int | None:
        trail = readings.trail_at(document, key)
        level = trail.above({"object"}, 2)
        cast = None if level is None else _CAST.match(document.text, trail[level].end_byte)
        return cast.start(1) if cast else None

    def spread_of_literal(self, document: Document, key: int) -> int | None:
        trail = readings.trail_at(document, key)
        level = trail.above({"object"}, 2)
        variable = "" if level is None else textual.assigned_to(document.text, trail[level].start_byte)
        spreads = _MARKUP_SPREAD.finditer(document.text) if variable else ()
        return next((one.end() for one in spreads if variable in one.groups()), None)

    def gives_back_its_argument(self, callee: str) -> bool:
        return callee in _GIVING_BACK

    def holders_of_key(self, document: Document, key: int) -> list[str]:
        trail = readings.trail_at(document, key)
        level = trail.climb(0, _AROUND_A_KEY)
        while trail.type(level + 1) == "arguments" and (callee := field(trail[level + 2], "function")):
            if not self.gives_back_its_argument(document.text[callee.start_byte : callee.end_byte]):
                break
            level = trail.climb(level + 2, _AROUND_A_KEY)
        if trail.type(level + 1) != "variable_declarator":
            return []
        pairs = (trail[above] for above in range(2, level) if trail.type(above) == "pair")
        names = (*(field(pair, "key") for pair in pairs), field(trail[level + 1], "name"))
        return [document.text[name.start_byte : name.end_byte] for name in names if name]

    def takes_any_type(self, head: str, parameter: str) -> bool:
        return bool(re.search(rf"\b{re.escape(parameter)}\??: (?:any|unknown|object|[A-Z])\b", head))

    def returns_any_type(self, head: str) -> bool:
        found = _GENERIC_RESULT.search(head)
        named = re.compile(rf"\b{found[1]}\b") if found else None
        return bool(found and named and not named.search(found["parameters"]))


def _holds(variable: str, member: str, component: str) -> bool:
    """Return whether a variable has all of a component's properties, or a rest that includes one of them."""
    name = re.escape(variable)
    if rest := re.search(_REST.replace("NAME", name), component):
        return not re.search(rf"(?:\A|,)\s*{re.escape(member)}\b", rest[1])
    return variable == "$props" or bool(re.search(_WHOLE_PROPERTIES.replace("NAME", name), component))
