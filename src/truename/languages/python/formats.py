"""How the fields of Python's records are filled from data, and become data."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from truename import syntax
from truename.languages.python.readers import mapping_keys
from truename.languages.semantics.formats import Formats, KeyUse
from truename.languages.semantics.signatures import Signatures
from truename.syntax import Declaration, Site, destinations, readings
from truename.syntax.destinations import Library
from truename.syntax.dialect import words
from truename.text.document import Document

# A method that a library gives to a class, to make an instance from data.
_FACTORY = re.compile(r"\.((?:model_)?validate\w*|parse_\w+)\(")
# A function that is given data and the class to make of it.
_CONVERTER = re.compile(r"\b(?:structure|from_dict|decode|convert|parse_obj_as|TypeAdapter)\([^()]*\Z")
_OWN_CLASS = re.compile(r"\bcls\((?:[^()]|\([^()]*\))*?\*\*(?!kw)(\w*)")
_BUILDING = ("__new__", "__init__")
_LISTING = re.compile(
    r"\bfor \w+, \w+ in .*(?:\.items\(\)|getmembers\()|\bin dir\(|__annotations__|get_type_hints"
)
_ROUTE = re.compile(r"""@[\w.]+\(\s*["']/|@\w+\.(?:get|post|put|patch|delete)\(\s*["']""")
_RETURN = re.compile(r"^[ \t]+(return) ", re.MULTILINE)
_FIELD_TABLE = re.compile(r"\.(?:__annotations__|__dataclass_fields__|_fields|model_fields)\b")
_OWN_NAME = re.compile(r"\b(?:__tablename__|__table__|__abstract__|table_name|db_table|abstract) =")
_ENVIRONMENT = re.compile(r"\benv_prefix\b")
_DECODING = r"(?:json|yaml|toml\w*)\.\w*loads?\(|\.(?:get_)?json\(\)|(?<![\w.])(?<!def )(?:loads|safe_load)\("
# All the fields of a request, which a web framework has decoded.
_REQUEST_FIELDS = (
    r"\brequest\.(?:json|args|form|GET|POST|data|query_params)(?:\.(?:to_)?dict\(\)|\b(?![.\[(]))"
)
_DECODED = re.compile(f"{_DECODING}|{_REQUEST_FIELDS}")
_CONFIG_PARSER = re.compile(r"(\w+) = [\w.]*ConfigParser\(")
_ENCODING = (
    r"(?:json|yaml|toml\w*)\.\w*(?:dumps?|encode)\(|(?:jsonify|J(?:son|SON)Response)\("
    r"|(?<![\w.])(?<!def )(?:dumps|safe_dump)\("
)
# A template that is no constant, and is given all the fields of an object.
_FILLED_TEMPLATE = r"(?<=[a-z\]])\.format(?:_map)?\((?=(?:\*\*)?(?:(?:vars|asdict)\(|[\w.]+\.__dict__))"
_READS_TYPES = re.compile(r"\.type\b|type_hints|__annotations__|__post_init__")
_SHELF = re.compile(r"([\w.]+) = shelve\.open\(|\bshelve\.open\(.*\) as (\w+)")
# The modules whose caches pickle their values.
_PICKLING_CACHE = re.compile(r"\b(?:django\.core\.cache|flask_caching|diskcache)\b")
_CACHED = re.compile(r"\bcache\.a?(?:set|add)\((?:[^(),]|\([^()]*\))*, ((?:[^(),]|\([^()]*\))*)")
# What precedes a value that is put in a mapping or passed by keyword.
_KEYED = re.compile(r"""(?:["']: |\w=)\Z""")
# A line on which a descriptor only keeps its value or its name, or describes itself.
_DESCRIPTORS_OWN = re.compile(r"\b\w+attr\(|__dict__|\bvars\(|\braise |\._\w+(?:\[|\.\w+\()|\{self\.\w+!r\}")
_SPREAD_VARIABLE = re.compile(r"\*\*(\w+)")
_ALIASED = re.compile(r"\b(?:alias|data_key|field_name)=")

# What the words in capitals stand for, in the patterns that `_compiled` is given.
_PARTS = {
    "VALUE": r"(?:\w+\.)*(?P<value>\w+)",
    "NAME": r"(?P<name>[\w.]+)",
    "KEYS": r"\bfor (?P<key>\w+)(?:, \w+)? in",
    "DATA": rf"[\w.]*?(?:{_DECODING})",
}

_LISTING_A_CLASS = re.compile(r"(?:(?<![\w.])(?:dir|vars)|\bgetmembers\w*)\((?:\w+\.)*\Z")
# What follows a class of whose members only one is taken, or only the values.
_ONE_ENTRY = re.compile(r"(?:\)|\.__dict__)(?:\[|\.get\(|\.values\()")


def _compiled(*patterns: str) -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], one)) for one in patterns)


class PythonFormats(Formats):
    object_encoder = re.compile(r"(?:[pP]ickle|\bdill|\bjoblib)\.(?:dumps?|encode)\(|\btorch\.save\(")
    encoder_call = re.compile(rf"{_ENCODING}|{object_encoder.pattern}|\bDataFrame\(|{_FILLED_TEMPLATE}")
    stays_inside = re.compile(r"(?i:\b_?log(?:ger|ging)?\.)|\b(?:\w*Error|(?:json|pickle)\.loads)\(")
    conversions = words("vars __dict__ asdict _asdict model_dump dict to_dict")
    made_a_mapping = re.compile(
        r"\b(?:vars\(|asdict\(|map\((?:\w+\.)?(?:vars|asdict), )(?:\w+\.)*(\w+)(?=[,()\[])"
        r"|\b(\w+)\.(?:__dict__(?![.\[])|(?:_asdict|model_dump|dict)\()"
    )
    cast = re.compile(r"""\bcast\(\s*(?:\w+\[(?:str, )?)*\Z""")
    library = Library(
        containers=re.compile(r"\b(?i:list|dict|set|tuple|sequence|iterable|iterator|mapping)\["),
        wrappers=re.compile(r"\b(?:Optional|Union|Annotated|Awaitable)\["),
        self_names=words("self"),
        copying=words("values copy filter"),
        pairing=words("items"),
        picking=words("get pop"),
        adding=words("append insert add set setdefault"),
        merging=words("extend update"),
    )
    decoder_call = _DECODED
    enum_lookup = (
        r"""\bOWNER\[(?!["']\w+["']\])|\bOWNER\.(?:__members__|_member_names_|name)\b"""
        r"""|\bgetattr\(OWNER, (?!["'])|\b(\w+)\.name\b.* for \1 in OWNER\b"""
        r"|\bfor (\w+) in OWNER\b.*(?:\n.*)?\b\2\.name\b"
        # A name that only fills a message is no data.
        r"|\b(\w+): (?:\w+\[)?OWNER\b(?!\.)[\s\S]*?\b\3\.(?P<site>name)\b(?![}!:])"
    )
    enum_name = "name"
    enum_listing = r"(?<!class )\bOWNER\(|\b(?:in |(?:list|tuple|set|sorted|len|enumerate)\()OWNER\b(?!\.)"
    value_listings = _compiled(
        r"KEYS (?:\w+\.)?(?:vars|asdict)\(VALUE\)",
        r"KEYS VALUE\.(?:__dict__|_asdict\(\)|model_dump\([^()]*\))",
        r"\bfor (?P<field>\w+) in (?:\w+\.)?fields\((?:type\()?VALUE\)",
        r"\{(\w+): getattr\(VALUE, \1\b.* for \1 in [\w.]+\.(?:__slots__|_fields|__annotations__)",
    )
    value_fillings = _compiled(
        r"\bfor (\w+), \w+ in (?!kw|\w*opt|self\.).*\.items\(\):(?:\n.*){0,3}?\bsetattr\(VALUE, \1,",
        r"\b(?:replace|evolve)\(VALUE(?:\(\))?, \*\*DATA",
        r"\bVALUE\.(?:_replace\(\*\*|__dict__\.update\(|model_copy\(update=)DATA",
        r"\b(?:vars\()?(?P<value>self)(?:\)|\.__dict__)(?:\.update\(| \|?= (?:\{\*\*[\w.]+, \*\*)?)"
        r"(?!kw|\*\*|state|self\b|\w+\.__dict__|vars\(|\w+=|\{\}|\{[\"'])",
        r"KEYS (?!kw|\w*opt|self\.)[a-z].*:(?:\n.*){0,3}?\b(?:vars\()?VALUE(?:\)|\.__dict__)\[\1\] = ",
        r"\bfor (\w+) in (?!kw|\w*opt|self\.)(\w+):(?:\n.*){0,3}?\bsetattr\(VALUE, \1, \2\[",
        r"\.parse_\w*args\((?:[^()]*, )?namespace=VALUE",
    )
    member_choices = _compiled(
        r"\b[gs]etattr\(VALUE, NAME",
        r"\b(?:sorted|min|max|groupby)\(VALUE, key=(?:operator\.)?attrgetter\(NAME",
    )
    user_input = re.compile(r"(?:self\.)?request\.|(?:sys\.)?argv\b|(?:self\.)?args\.\w|input\(")
    user_entry = re.compile(rf"{_ROUTE.pattern}|@[\w.]*command\b")
    filling_by_keys = re.compile(
        r"(?:\b(?:[A-Z]\w*|cls|evolve|multiple)|replace|_mock|__class__|\))"
        r"\((?:[^()]|\([^()]*\))*?\*\*(?!kw\w*,?\s*\))"
    )
    spreading_call = r"\b(?<!def )NAME\((?:[^()]|\([^()]*\))*?\*\*(?!kw\w*,?\s*\))"
    naming_hook = "__set_name__"
    type_name = re.compile(r"\b(?:(\w+)\.__class__|type\((\w+)\)|(cls))\.__(?:qual)?name__")
    keyed_by_name = re.compile(r"(?<![\w.])(\w+)\.__name__(?:\.\w+\([^()]*\))*(?:\] =|:) \1\b")
    option = r"""add_(?:argument|option)\(\s*(?:["']-\w["'],\s*)?["']--(NAME)["']"""
    column = re.compile(r"= (?:models\.(?:\w+Field|ForeignKey)|(?:\w+\.)?(?:Column|mapped_column))\(")
    builder = re.compile(r"\bmetaclass=(?:\w+\.)*(\w+)")
    exchange = re.compile(
        rf"{_ENCODING}|{_DECODING}|{_ROUTE.pattern}"
        r"|\.(?:model_dump|model_validate|(?:to|from)_(?:json|dict))\w*\("
    )
    lists_itself = re.compile(
        r"(?<![\w.])(?:vars\((?:cls|type\(self\)|self\.__class__)\)|dir\((?:self|cls|type\(self\))"
        r"|(?:cls|type\(self\)|self\.__class__)\.__dict__)(?!\[|\.get\()|\bgetmembers\w*\((?:self|cls)\b"
    )
    own_name = re.compile(
        r"\b(?:_getframe\(0?\)|currentframe\(\))\.f_code\.co_name|\bstack\(\)\[0\](?:\[3\]|\.function)"
    )
    declares_columns = True
    storing_keyword = ("table", r"\bclass \w+\([^()]*\btable=True")
    name_member = "__name__"
    derived_name = r"\b(?:cls|model)\.__name__\.lower\(|(?i:snake|underscore)\w*\((?:cls|model)\.__name__"

    def is_in_a_table(self, document: Document, member: Declaration) -> bool:
        is_in_the_body = not document.text.endswith(".", 0, member.offset)
        return member.kind == "field" and is_in_the_body and not member.name.startswith("_")

    def lists_table(self, document: Document, start: int, end: int) -> bool:
        text = document.text
        is_given = _LISTING_A_CLASS.search(text, max(0, start - 80), start) and text.startswith(
            (")", ","), end
        )
        is_listed = is_given or text.startswith(".__dict__", end)
        return bool(is_listed) and not _ONE_ENTRY.match(text, end)

    def gives_back_its_argument(self, callee: str) -> bool:
        return callee.removeprefix("copy.") in ("list", "tuple", "sorted", "reversed", "copy", "deepcopy")

    def key_use(self, document: Document, string: Site) -> KeyUse | None:
        return mapping_keys.use_at(document, string.offset)

    def may_convert_fields(self, document: Document, kind: Declaration) -> bool:
        is_plain = all(mark.rpartition(".")[2] == "dataclass" for mark in kind.decorators)
        has_a_base = any(base.name != "NamedTuple" for base in kind.bases)
        reads_types = _READS_TYPES.search(document.text, kind.start, kind.end)
        return has_a_base or not is_plain or "pydantic" in document.text or bool(reads_types)

    def reports_caught(self, document: Document, name: re.Match[str], types: Collection[str]) -> bool:
        function = syntax.enclosing(document, name.start())
        error, caught = name[name.lastindex or 0], rf"\b(?:{'|'.join(types)})\b"
        catching = rf"\bexcept .*{caught}.* as {error}:|handler\({caught}\)\s+.*\bdef .*\b{error}\b"
        is_caught = re.compile(catching).search(
            document.text, function.start if function else 0, name.start()
        )
        return bool(is_caught and _KEYED.search(document.text, max(0, name.start() - 3), name.start()))

    def stored_values(self, document: Document) -> Iterator[tuple[int, int]]:
        text = document.text
        for shelf in {one[1] or one[2] for one in _SHELF.finditer(text)} if "shelve" in text else ():
            yield from (one.span(1) for one in re.finditer(rf"\b{re.escape(shelf)}\[.*\] = (.*)", text))
        if _PICKLING_CACHE.search(text):
            yield from (one.span(1) for one in _CACHED.finditer(text))

    def takes_the_name_of(self, field: str, code: str) -> bool:
        return f"{field}.name" in re.sub(rf"\b\w+attr\([\w.]+, {field}\.name\b|\braise .*", "", code)

    def makes_a_key_of_its_name(self, line: Sequence[tuple[Document, Declaration]]) -> bool:
        methods = [
            (document.text, one) for document, kind in line for one in kind.children if one.kind == "method"
        ]
        hooks = "".join(text[one.start : one.end] for text, one in methods if one.name == self.naming_hook)
        parameter = re.search(rf"{self.naming_hook}\([^,]+,[^,]+,\s*(\w+)", hooks)
        if parameter is None:
            return False
        kept = re.findall(rf"\b(self\.\w+)(?:: \w+)? = .*\b{parameter[1]}\b", hooks)
        reading = re.compile(rf"(?:{'|'.join(map(re.escape, kept))})\b")
        bodies = (
            text[one.signature[1] : one.end]
            for text, one in methods
            if one.name not in ("__repr__", "__str__", self.naming_hook)
        )
        lines = (each for body in bodies for each in body.splitlines())
        return bool(kept) and any(reading.search(one) and not _DESCRIPTORS_OWN.search(one) for one in lines)

    def names_itself(self, document: Document, kind: Declaration) -> bool:
        return bool(_OWN_NAME.search(document.text, kind.start, kind.end))

    def reads_environment(self, document: Document, base: Declaration) -> bool:
        return bool(_ENVIRONMENT.search(document.text, base.start, base.end))

    def is_listed(self, document: Document, kind: Site) -> bool:
        is_given = document.text.endswith(("fields(", "get_type_hints("), 0, kind.offset)
        return is_given or bool(_FIELD_TABLE.match(document.text, kind.offset + len(kind.word)))

    def replies(self, document: Document, member: Declaration) -> list[Site]:
        text = document.text
        found: list[Site] = []
        for function in syntax.declarations(document) if _ROUTE.search(text) else ():
            if not _ROUTE.search(text, function.start, function.signature[0]):
                continue
            for keyword in _RETURN.finditer(text, function.signature[1], function.end):
                span = readings.trail_at(document, keyword.start(1))[1].byte_range
                found += (
                    one for one in syntax.identifiers(document, *span) if self._is_returned(document, one)
                )
        return [site for site in found if site.role in ("use", "call")]

    def _is_returned(self, document: Document, name: Site) -> bool:
        """Return whether a name's value, or an element picked from it, may be part of what is returned."""
        assert self.library
        text, end = document.text, name.offset + len(name.word)
        is_a_collection = text.startswith("[", end) or text.endswith(" in ", 0, name.offset)
        goals = destinations.of(
            document, name.offset, (destinations.ELEMENT,) if is_a_collection else (), self.library
        )
        return any(one.kind in ("result", "unknown") for one in goals)

    def lists_fields(self, document: Document, kind: Declaration, *, builds: bool) -> bool:
        hooks = (
            one for one in kind.children if one.name in (_BUILDING if builds else ("__init_subclass__",))
        )
        return any(_LISTING.search(document.text, hook.start, hook.end) for hook in hooks)

    def is_encoded_by_name(self, document: Document, member: Declaration) -> bool:
        return member.kind == "field" and not _ALIASED.search(document.text, member.offset, member.end)

    def is_decoded_by_name(self, document: Document, member: Declaration) -> bool:
        owner, is_annotated = member.parent, document.text.startswith(":", member.offset + len(member.name))
        if not (owner and is_annotated and self.is_encoded_by_name(document, member)):
            return False
        is_generated = all(child.kind != "constructor" for child in owner.children)
        return is_generated and bool(owner.decorators or owner.bases)

    def takes_data(self, document: Document, kind: Site) -> bool:
        text, start = document.text, document.line_span(document.line_of(kind.offset))[0]
        if kind.role == "call":
            given = Signatures.of(document.kind).arguments(document, kind)
            spread = (one for one in (given.arguments if given else ()) if one.spread == "keywords")
            return any(not text.startswith("**kw", one.span[0]) for one in spread)
        if factory := _FACTORY.match(text, kind.offset + len(kind.word)):
            # One that the project writes itself spells the keys.
            return f"def {factory[1]}(" not in text
        function = syntax.enclosing(document, kind.offset)
        if function and function.kind in ("function", "method") and kind.offset < function.signature[1]:
            return bool(_ROUTE.search(text, function.start, function.signature[0]))
        return bool(_CONVERTER.search(text, start, kind.offset))

    def spreads_outside_data(self, document: Document, callee: Site) -> bool:
        given = Signatures.of(document.kind).arguments(document, callee)
        spread = [one.span for one in (given.arguments if given else ()) if one.spread == "keywords"]
        variables = (_SPREAD_VARIABLE.match(document.text, *span) for span in spread)
        assigned = (
            rf"\b{one[1]}(?:: [^=\n]+)? = (?:await )?[\w.]*?(?:{_DECODED.pattern})"
            for one in variables
            if one
        )
        # The function that a decoder calls for each object.
        around = syntax.enclosing(document, callee.offset)
        hooks = [rf"lambda\b.*\b{callee.word}\(", *([rf"[\w.]*\b{around.name}\b"] if around else [])]
        if spread and any(re.search(rf"\bobject_hook={hook}", document.text) for hook in hooks):
            return True
        parsers = (rf"|\b{name}(?:\[|\.items\()" for name in _CONFIG_PARSER.findall(document.text))
        decoded = re.compile(_DECODED.pattern + "".join(parsers))
        return any(decoded.search(document.text, *span) for span in spread) or any(
            re.search(pattern, document.text) for pattern in assigned
        )

    def makes_itself(self, document: Document, declared: Declaration) -> int | None:
        # The keywords that the method itself takes are spelled where it is called.
        own = _SPREAD_VARIABLE.findall(document.text, *declared.signature)
        calls = _OWN_CLASS.finditer(document.text, declared.start, declared.end)
        return next((one.start() for one in calls if one[1] not in own and declared.kind != "class"), None)

    def takes_any_type(self, head: str, parameter: str) -> bool:
        return bool(re.search(rf"[(,]\s*{parameter}(?:: (?:Any|object))?\s*[,)=]", head))
