"""How Java's mappers take the names of fields, accessors and constants."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.java import annotated
from truename.languages.semantics.formats import Formats
from truename.syntax import TYPE_KINDS, Declaration, Site
from truename.text.document import Document

_GETTER = re.compile(r"(?:get|is)[A-Z]\w*\(\)")
_NAMED_OR_LEFT_OUT = re.compile(r'@\w*(?:Ignore|Transient)\b|@\w+\((?:\w+ = )?"|\b(?:static|transient) ')


class JavaFormats(Formats):
    encoder_call = re.compile(
        r"\.(?:writeValue\w*|readValue|convertValue|toJson|fromJson|loadAs|marshal|writeObject)\("
        # These copy the properties whose names are the same in two types.
        r"|\b(?:copyProperties|BeanUtils\.(?:populate|describe)|\w*[mM]odelMapper\.map)\("
    )
    object_encoder = re.compile(r"\.writeObject\(")
    stays_inside = re.compile(r"(?i:\blog(?:ger)?\.)|\b\w*(?:Exception|Error)\(")
    column = re.compile(r"@Column\b")
    remedy = "Name its key in an annotation first."
    enum_lookup = (
        r"""\bOWNER\.valueOf\((?!"\w+"\))|\bvalueOf\(OWNER\.class|\bOWNER\.values\(\).*(?:\n.*)?\bname\b"""
        # A name that only fills a message is no data.
        r"|\bOWNER (\w+)[,);][\s\S]*?(?<!\+ )\b\1\.(?P<site>name)\(\)(?! \+)"
        r"|(?<!\+ )\bOWNER\.MEMBER\.name\(\)(?! \+)"
        r"|(?<![\w.])(?:OWNER\.)?name\(\)\.to(?:Lower|Upper)Case"
    )
    method_listing = re.compile(
        r"(?<![\w.])(?P<value>\w*?)\.?\b(?:class|getClass\(\))\.get(?:Declared)?Methods\((?=(?:.*\n){0,5}.*\.getName\()"
    )
    type_as_value = r"\bOWNER\.class\b"
    enum_listing = r"\bOWNER\.values\(\)|\ballOf\(OWNER\.class"

    type_name = re.compile(r"(?<![\w.])(?:(\w+)\.|())getClass\(\)\.getSimpleName\(\)")
    value_listings = (
        re.compile(
            r"(?<![\w.])(?P<value>\w*?)\.?\b(?:class|getClass\(\))"
            r"\.get(?:DeclaredFields|Fields|RecordComponents)\("
        ),
        re.compile(r"\bgetBeanInfo\((?P<value>\w*?)\.?\b(?:class|getClass\(\))"),
    )

    def printed(self, document: Document, declared: Declaration) -> re.Pattern[str] | None:
        kind = declared.parent if declared.kind == "field" else declared
        if kind is None or not document.text.endswith("record ", 0, kind.offset):
            return None
        name = rf"(?P<name>{re.escape(declared.name)})"
        return re.compile(
            rf"\b{name}\[\w+=" if kind is declared else rf"\b{kind.name}\[(?:\w+=.*?, )?{name}="
        )

    def replies(self, document: Document, member: Declaration) -> list[Site]:
        if _has_accessor(member):
            return []
        declared = syntax.declarations(document)
        heads = [
            (one.signature[0], one.offset) for one in declared if annotated.handles_requests(document, one)
        ]
        heads += (one.signature for one in declared if annotated.maps_by_name(one))
        return [site for span in heads for site in syntax.identifiers(document, *span) if site.role == "use"]

    def is_encoded_by_name(self, document: Document, member: Declaration) -> bool:
        is_closed = {"private", "protected"}.intersection(document.text[member.start : member.offset].split())
        is_getter = _GETTER.match(document.text, member.offset) and not is_closed
        is_property = member.kind in ("field", "enum_member") or is_getter
        return bool(is_property) and _keeps_its_name(document, member)

    def is_decoded_by_name(self, document: Document, member: Declaration) -> bool:
        is_setter = member.name.startswith("set") and bool(annotated.property_of(member))
        is_value = member.kind in ("field", "enum_member") and not _has_accessor(member)
        return (is_setter or is_value) and _keeps_its_name(document, member)

    def takes_data(self, document: Document, kind: Site) -> bool:
        around = syntax.enclosing(document, kind.offset)
        if around and around.kind == "field":
            return "STRING" in annotated.on(document, around)
        if around and annotated.maps_by_name(around):
            return True
        is_parameter = around is not None and around.offset < kind.offset < around.signature[1]
        return bool(around and is_parameter and annotated.handles_requests(document, around))

    def makes_itself(self, document: Document, declared: Declaration) -> int | None:
        return declared.start if declared.kind in TYPE_KINDS and annotated.is_bound(declared) else None

    def takes_any_type(self, head: str, parameter: str) -> bool:
        return bool(re.search(rf"\b(?:Object|[A-Z]|Class<\w>) {parameter}\b", head))


def _keeps_its_name(document: Document, member: Declaration) -> bool:
    return not _NAMED_OR_LEFT_OUT.search(annotated.on(document, member))


def _has_accessor(member: Declaration) -> bool:
    """Return whether a member is a field behind a getter or a setter, whose name a framework takes."""
    siblings = member.parent.children if member.parent and member.kind == "field" else ()
    return member.name in map(annotated.property_of, siblings)
