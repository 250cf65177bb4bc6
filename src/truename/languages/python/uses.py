"""How Python code reaches a symbol by its name at run time."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.uses import NamedArguments, Uses
from truename.syntax import FIELD_KINDS, Declaration, Site, readings
from truename.syntax.dialect import words
from truename.syntax.trail import field
from truename.text.document import Document
from truename.text.paths import name_of

_SCRIPT = re.compile(r"^(?:if __name__ ==|print\(|assert |main\()", re.MULTILINE)
_NAME_ARGUMENT = re.compile(r"([a-z_]\w*)\s*[,)]")
# A name that is read from data, as in `request["method"]` or `args.command`, and from no field's description.
_NAME_FROM_DATA = re.compile(
    r"(?!self\b|cls\b)[a-z_][\w.]*(?:\[|\.get\(|\.(?:lower|strip|replace)\(|\.(?:command|action|method|cmd|op)\b)"
)
_FORWARDING = words("__getattr__ __getattribute__ __setattr__ __get__")
_LISTED_NAMES = (
    r"""[(\[{]?\s*f?["']|[(\[{\s*]*[\w.]*(?:[A-Z]{2}|\.__?[a-z]|(?:self|cls)\.)"""
    r"|(?:\w+\()?(?:dir|vars|fields)\("
)
_STRINGS = re.compile(r"""[(\[{]?(?:["']\w+["'],? ?)+[)\]}]?+(?::|[)\]}]| if |$)""")
_LINE_REACH = 120
_SPHINX_DIRECTIVE = re.compile(r"\.\. auto(?!module)\w+:: [\w.]*\Z")
_SPHINX_MODULE = re.compile(r"\.\. (?:py:)?(?:current|auto)?module:: ([\w.]+)")
_READ_OF_MODULES = words("__all__ __path__ __version__ __test__ __getattr__ __dir__")
_TYPE_MAKER = re.compile(
    r" = (?:\w+\.)?(?:TypeVar(?:Tuple)?|ParamSpec|NewType|TypeAliasType|TypedDict|NamedTuple|namedtuple"
    r"""|(?:Int|Str)?Enum|make_dataclass)\(\s*["']"""
)
# What stands before `limit` in `frame.query("size > @limit")`.
_IN_A_QUERY = re.compile(r"""\.(?:query|eval)\(\s*f?["'].*@\Z""")
_ASKED_FOR_A_KEY = re.compile(r"""\b(\w+)\.(?:get|pop|setdefault)\(\s*["']\Z""")
_SEARCHED_FOR_A_KEY = re.compile(r"""\w+["'] (?:not )?in (?:\w+\.)*(\w+)\b(?![.(\[])""")
_POSITIONAL_ONLY = re.compile(r",\s*/\s*[,)]")

_OF_A_STREAM = words("write flush")


class PythonUses(Uses):
    plain_decorators = words("""
        staticmethod classmethod property cached_property abstractmethod overload override final setter getter
        deleter dataclass cache lru_cache wraps contextmanager asynccontextmanager deprecated total_ordering
        runtime_checkable unique""")
    plain_modules = re.compile(r"/(?:builtins|typing|typing_extensions|abc|enum|_collections_abc)\.pyi?$")
    log_format = re.compile(r"(?:%\(|\{)(?:levelname|asctime)\b")
    plain_bases = words("Generic Protocol TypedDict NamedTuple")
    foreign_receivers = ("lib", "ffi")
    lookup = re.compile(
        r"\b(?:[gs]etattr|hasattr|delattr|attrgetter|methodcaller|globals|locals|vars|eval|exec|patch|spy)\b"
        r"|__(?:dict|name|[gs]etattr|getattribute|slots)__(?!\s*==\s*.__main__|\))"
    )
    computed_lookup = re.compile(
        r"""\b(?:[gs]et|has)attr\(\s*(?P<holder>[^,]+),\s*+(?!["']\w+["']\s*[,)])"""
        r"""|(?<![\w.])(?:globals|locals|vars)\(\)"""
        r"""|(?<![\w.])(?:eval|exec)\((?!compile\(.*\), \{|\w(?:[^()"']|\([^()]*\))*?,)"""
        r"|\bsys\.modules\[__name__"
    )
    lookup_words = ("getattr", "setattr", "hasattr", "globals", "eval")
    reflection = re.compile(
        r"\b(?:attrgetter|methodcaller|getmembers\w*|getattr_static|__getattribute__)\((?!\))"
        r"""|(?<![\w.])(?:eval|exec|dir)\(|\b(?:object|spy)\([^(),]+, (?!["'])|\.multiple\([^()]*\*\*"""
        r"|(?:cls|type\(\w+\)|[A-Z]\w*)\.__dict__|\bvars\((?:cls|type\(|[A-Z])|[(,=] ?(?:getattr|vars)[,)]"
    )
    conversions = (
        re.compile(r"(?<![\w.])vars\((?P<holder>[\w.]+(?=\))|[^)])"),
        re.compile(r"(?P<holder>(?<![\w.])[\w.]+|[)\]])\.__(?:dict|slots)__"),
    )
    reflecting_words = words("""
        attrgetter methodcaller getmembers getmembers_static getattr_static __getattribute__ exec dir patch
        spy __slots__""")
    spreading_words = ("vars", "__dict__", "asdict", "_asdict", "model_dump", "model_to_dict")
    member_lookups = words("getattr setattr hasattr delattr __setattr__ __getattribute__ object spy")
    reloading = re.compile(r"\n[ \t]*(?:importlib\.)?reload\([\w.]*\Z")
    command_runner = re.compile(r"(?i:runner)(?:\([^()]*\))?\.invoke\Z")
    inert_modules = re.compile(
        r"/(?:stdlib|python3[\d.]*|Lib)/(?:re|subprocess|os|(?:posix|nt|generic)path|pathlib|shutil|glob"
        r"|tempfile|logging|warnings|xml|socket|time|datetime|codecs|platform|shlex|configparser|hashlib)"
        r"(?:/|\.pyi?$)"
    )
    describing_methods = words("__repr__ __str__")
    has_dotted_modules = True
    fields_are_keys = False
    field_joiner = "__"
    listing_words = words("listdir scandir iterdir glob rglob walk iter_modules walk_packages")
    importing_words = words("import_module __import__ spec_from_file_location load_module run_path")
    computed_import = re.compile(rf"\b(?:{'|'.join(sorted(importing_words))})\(")
    callers_scope = re.compile(r"(?:(\w+) = [\w.()]*)?\.f_globals\b")
    own_scope = re.compile(r"\bglobals\(\)(?:\[|\.get\()|\bsys\.modules\[__name__")
    local_lookup = re.compile(r"(?<![\w.])(?:(?:locals|vars)\(\)|(?:eval|exec)\()")
    handed_scope = re.compile(
        r"""(?<!["']\.format\(\*\*)(?<!["']\.format_map\()(?<!["'] % )(?<! in )"""
        r"(?<![\w.])(?:locals|vars)\(\)(?!\[)"
    )
    unimported_module = re.compile(r"\bsys\.modules\b|\bgetmodule\(|\bimport __main__\b")
    takes_any_member = re.compile(
        r"def __getattr(?:ibute)?__|(?:__dict__|vars\(self\))(?:\.update| =)|\bsetattr\(self"
    )
    library_methods = words("""
        read read1 readinto readline readlines write writelines close flush seek tell fileno isatty readable
        writable seekable keys send throw filter setup teardown""")
    member_listers = ("dir", "getmembers")
    self_dispatch = (
        r"getattr\(self, [\w.]+\)\(|\b(\w+) = getattr\(self, [\w.]+[,)][\s\S]*\b\1[(.]",
        "getattr",
    )
    plain_type = re.compile(r"(?:\w+\[)*(?:str|int|float|bool|Path|UUID|date)")
    injection = re.compile(r"\b(?:Depends|Security|Provide)[(\[]")
    records_subclasses = re.compile(r"\bdef __init_subclass__\b|\bmetaclass\s*=(?!\s*(?:abc\.)?ABCMeta\b)")
    subclass_lister = "__subclasses__"
    signature_readers = ("signature", "getfullargspec")
    naming_decorators = words("command group task shared_task tool")
    method_servers = (("register_instance", r"rpc\d?/"), ("Fire", "/fire/"))
    hook_decorators = words("hookimpl hookspec")
    offering_decorators = words("command group tool")
    # A wrapper takes the function's name, or hands on all its arguments.
    wraps = re.compile(r"\bwraps\(|(?<!def )\b\w+\((?:\w+, )*\*\w+, \*\*kw\w*\)")
    # It keeps the function for later, gives it keywords of its own, or reads its parameters.
    does_more_than_wrap = re.compile(
        r"\] = |\.(?:append|add|connect|register|update|setdefault)\(|\*\*(?!kw)[\w{]"
        r"|signature|argspec|callargs|co_varnames|annotations|type_hints"
    )
    # A block has an end tag too.
    offers_to_templates = re.compile(
        r"""@[\w.]*(?:(?<!block_)tag|filter)(?:\((?!["']\w+["'])(?:(?!\bname=)[^()])*\))?[ \t]*\r?$""",
        re.MULTILINE,
    )
    reads_name = re.compile(r"(?<!__class__)(?<!\))\.__(?:qual)?name__")

    def is_public(self, document: Document, declaration: Declaration) -> bool:
        private = declaration.name.startswith("_") and not declaration.name.endswith("__")
        return not (private or declaration.is_confined)

    def takes_spelled_names(self, document: Document, lookup: re.Match[str], start: int) -> bool:
        variable = _NAME_ARGUMENT.match(document.text, lookup.end())
        if variable is None:
            return False
        text = document.text[start : document.line_span(document.line_of(lookup.end()))[1]]
        givers = re.findall(rf"\bfor [\w, ()]*\b{variable[1]}\b[\w, ()]* in (.*)|\b{variable[1]} = ", text)
        return bool(givers) and all(map(_STRINGS.match, givers))

    def takes_any_name(self, document: Document, lookup: re.Match[str], function: Declaration) -> bool:
        variable = _NAME_ARGUMENT.match(document.text, lookup.end())
        if not lookup[0].startswith("getattr") or function.name in _FORWARDING:
            return False
        if variable is None:
            return bool(_NAME_FROM_DATA.match(document.text, lookup.end()))
        # Names that are listed in the code, or that the object itself gives, follow a rename or are seen.
        text = document.text[function.start : lookup.end() + _LINE_REACH]
        names = "|".join([variable[1], *re.findall(rf"\bfor {variable[1]} in (\w+):", text)])
        return not re.search(rf"\b(?:{names})\b[\w, ()]* (?:in|=) (?:{_LISTED_NAMES})", text)

    def is_inert(self, path: str, function: str) -> bool:
        if name_of(path) in ("inspect.py", "inspect.pyi") and function.startswith("is"):
            return True
        # What a config is given comes back as the keys of a section.
        return super().is_inert(path, function) and not function.startswith(
            ("set", "read_dict", "dictConfig")
        )

    def name_readers(self, document: Document, declaration: Declaration) -> str:
        owner, name = declaration.parent, declaration.name
        is_special = name.startswith("__") and name.endswith("__") and declaration.kind in FIELD_KINDS
        if is_special and (name in _READ_OF_MODULES or (owner and owner.kind == "class")):
            return "is a special name, which the language or a library reads"
        if name == "application" and not owner and "sgi" in name_of(document.path):
            return "is the name that a web server takes from such a file"
        if name in _OF_A_STREAM and owner and {one.name for one in owner.children} >= _OF_A_STREAM:
            return "makes its class a stream, which `print` and libraries write to"
        if not (owner and declaration.kind == "enum_member"):
            return ""
        is_named = any(base.name in ("StrEnum", "TextChoices") for base in owner.bases) or any(
            child.name == "_generate_next_value_" for child in owner.children
        )
        is_automatic = "auto()" in document.text[declaration.offset : declaration.end]
        return "has a value that is made from its name" if is_named and is_automatic else ""

    def names_a_local(self, document: Document, offset: int) -> bool:
        return bool(_IN_A_QUERY.search(document.text, max(0, offset - _LINE_REACH), offset))

    def repeats_its_name(self, document: Document, declaration: Declaration, offset: int) -> bool:
        return bool(_TYPE_MAKER.fullmatch(document.text, declaration.offset + len(declaration.name), offset))

    def module_of_directive(self, document: Document, offset: int) -> str:
        is_named = _SPHINX_DIRECTIVE.search(document.text, max(0, offset - _LINE_REACH), offset)
        return "".join(_SPHINX_MODULE.findall(document.text, 0, offset)[-1:]) if is_named else ""

    def lister_of_member(self, document: Document, offset: int) -> Declaration | None:
        around = syntax.enclosing(document, offset)
        return around.parent if around and around.name in ("__slots__", "__match_args__") else None

    def mapping_of_key(self, document: Document, offset: int) -> int | None:
        asked = _ASKED_FOR_A_KEY.search(document.text, max(0, offset - _LINE_REACH), offset)
        found = asked or _SEARCHED_FOR_A_KEY.match(document.text, offset)
        return found.start(1) if found else None

    def declares_keys(self, kind: Declaration) -> bool:
        return any(base.name == "TypedDict" for base in kind.bases)

    def is_script(self, document: Document) -> bool:
        return super().is_script(document) or bool(_SCRIPT.search(document.text))

    def other_spellings(self, declaration: Declaration) -> Iterator[str]:
        if declaration.scope and declaration.name.startswith("__") and not declaration.name.endswith("__"):
            yield f"_{declaration.scope[-1].lstrip('_')}{declaration.name}"

    def derived_names(self, document: Document, declaration: Declaration) -> re.Pattern[str] | None:
        # Outside its class, the member `__total` is spelled `_Cart__total`.
        has_private = any(any(self.other_spellings(member)) for member in declaration.children)
        return re.compile(rf"\b_({re.escape(declaration.name.lstrip('_'))})__\w") if has_private else None

    def is_named_by_callers(self, document: Document, function: Declaration, parameter: Site) -> bool:
        rest = document.text[parameter.offset : function.signature[1]]
        gathers = document.text.endswith("*", 0, parameter.offset)
        is_setter = any(name.endswith(".setter") for name in function.decorators)
        return not (
            gathers or is_setter or _POSITIONAL_ONLY.search(rest) or parameter.word in ("self", "cls")
        )

    def named_arguments(self, document: Document, callee: Site, name: str) -> NamedArguments:
        named = super().named_arguments(document, callee, name)
        # A sequence that is spread names nothing.
        listed = Signatures.of(document.kind).arguments(document, callee)
        return named._replace(
            spreads=listed is None or any(one.spread == "keywords" for one in listed.arguments)
        )

    def call_around(self, document: Document, keyword: Site) -> tuple[int | None, tuple[int, int]]:
        call = readings.trail_at(document, keyword.offset)[3]
        callee = field(call, "function", "attribute") or field(call, "function")
        return callee.start_byte if callee and callee.type == "identifier" else None, call.byte_range
