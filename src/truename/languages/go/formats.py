"""How Go's encoders take the names of exported fields."""

from __future__ import annotations

import re

from truename.languages.semantics.formats import Formats
from truename.syntax import Declaration
from truename.syntax.destinations import Library
from truename.text.document import Document

# A mapper's tag holds options, of which one may be the name: `gorm:"size:20;column:title"`.
COLUMN_TAG = re.compile(r"""[gx]orm:"(?:-|[^"]*(?:column:|'))""")
# The tags that say something else of a field than its name.
_DESCRIBING = "validate|binding|default|short|help|usage|doc|description|example|required|enum|placeholder"
NAMING_TAG = re.compile(rf"""`[^`\n]*\b(?:(?!{_DESCRIBING}|[gx]orm)\w+:"[\w-]|{COLUMN_TAG.pattern})""")
_FORMAT = re.compile(r"(?i)json|yaml|xml|toml")
_TAKES_ANY = re.compile(r"\w\([^()]*(?:\bany\b|interface\{\})")
_STANDARD = re.compile(
    r"/src/(?:builtin|container|context|database|encoding|errors|fmt|html|log|net|reflect|runtime|sort|sync|text)/"
)
# Functions that only keep, show or compare a value.
_KEEPING = re.compile(
    r"(?:Set|Store|Add|Push|Put|With|Any)(?:Value|Fields?|Attrs?|Back|Front)?$"
    r"|(?:Log|[SF]?[pP]rint|Trace|Debug|Info|Warn(?:ing)?|Error|Fatal|Panic|Wrap)(?:f|ln|w|Context)?$|Equal|Diff"
)
# A function's first type parameter, and its list of parameters.
_GENERIC = re.compile(r"\[(\w+)[^()]*\]\((?:[^()]|\([^()]*\))*\)")
_RECORDING = re.compile(r"Register(?:Service|Model)?|AutoMigrate|CreateTable|Model|Sync2?")


class GoFormats(Formats):
    encoder_call = re.compile(
        r"\b(?:json|yaml|xml|toml|gob)\.(?:Marshal|Unmarshal)\w*\(|\.(?:Encode|Decode|Unmarshal|\w*JSON)\("
        r"|\breflect\.ValueOf\((?![^()]*\)\.(?:Is|Kind|Len|Pointer|Method))"
        r"|\breflect\.TypeOf\((?=(?:.*\n){0,5}.*\.NumField\()"
    )
    decoder_call = re.compile(r"\.(?:Unmarshal\w*|Decode)\(")
    object_encoder = re.compile(
        r"\breflect\.TypeOf\((?=[^()]*\)(?:\.Elem\(\))?\.(?:Name|String)\()" r'|\bfmt\.Sprintf\((?="%T")'
    )
    method_listing = re.compile(
        r"\breflect\.(?:Type|Value)Of\(&?(?:\w+\.)*(?P<value>\w+)(?=(?:.*\n){0,5}.*\.NumMethod\()"
    )
    message = re.compile(r"\b(?:Errorf|Fatal\w*|panic|s?log\.\w+)\(")
    remedy = "Give the field a tag first."
    needs_reflection = True
    library = Library(containers=re.compile(r"\[\]|\bmap\["))

    def gives_back_its_argument(self, callee: str) -> bool:
        return callee == "append"

    def printed(self, document: Document, declared: Declaration) -> re.Pattern[str] | None:
        # As `%+v` and `%#v` show a struct.
        shown = rf"\{{(?:\w+:\S[^\n]*? )?(?P<name>{re.escape(declared.name)}):\S"
        return re.compile(shown) if declared.kind == "field" else None

    def is_encoded_by_name(self, document: Document, member: Declaration) -> bool:
        is_named = re.search(r'\bjson:"[\w-]', tags_of(document, member))
        return member.kind == "field" and member.name[0].isupper() and not is_named

    def is_decoded_by_name(self, document: Document, member: Declaration) -> bool:
        return self.is_encoded_by_name(document, member) and not self.has_key_for(document, member, "")

    def has_key_for(self, document: Document, member: Declaration, encoding: str) -> bool:
        tags = tags_of(document, member)
        formats = {name.lower() for name in _FORMAT.findall(encoding)}
        return bool(NAMING_TAG.search(tags)) and all(f'{name}:"' in tags for name in formats)

    def reflects_on_fields(self, document: Document, function: Declaration) -> bool:
        is_keeping = _STANDARD.search(document.path) or _KEEPING.match(function.name)
        return not is_keeping and bool(_TAKES_ANY.search(document.text, *function.signature))

    def records_type_name(self, document: Document, function: Declaration) -> bool:
        takes_any = _TAKES_ANY.search(document.text, *function.signature)
        return function.name == "AddKnownTypes" or bool(takes_any and _RECORDING.fullmatch(function.name))

    def names_itself(self, document: Document, kind: Declaration) -> bool:
        return f"{kind.name}) TableName()" in document.text

    def takes_any_type(self, head: str, parameter: str) -> bool:
        types = "|".join(
            ["any", r"interface\{\}", *re.findall(r"(\w+) any[,\]]", head.partition("](")[0] + "]")]
        )
        return bool(re.search(rf"\b{parameter}(?:, \w+)* [.*\[\]]*(?:{types})(?!\w)", head))

    def returns_any_type(self, head: str) -> bool:
        generic = _GENERIC.search(head)
        return bool(generic and re.search(rf"\b{generic[1]}\b", head[generic.end() :]))


def tags_of(document: Document, field: Declaration) -> str:
    """Return the text from a field's name to the end of its last line, where its tags are."""
    return document.text[field.offset : document.line_span(document.line_of(field.end - 1))[1]]
