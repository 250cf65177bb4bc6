"""How Java code reaches a symbol without spelling its name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.languages.java import annotated
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration, readings
from truename.syntax.dialect import words
from truename.text.document import Document

_NOT_STORED = re.compile(r"@Transient\b|\b(?:static|transient) ")
# The annotations of a parameter that check its value, or that give it a whole request or user.
_UNNAMED = re.compile(r"\w*(?:Null\w*|Body|Payload|Principal)|Valid\w*|Not\w+|Min|Max|Size|Positive\w*")
_TEXT_OR_NUMBER = re.compile(r"\b(?:String|[iI]nt|Integer|[lL]ong|[bB]oolean|[dD]ouble|UUID)\b")
_ADDING_GETTERS = words("Data Getter Value")
_FACTORIES = words("Bean Produces")


class JavaUses(Uses):
    plain_decorators = annotated.PLAIN
    lookup = re.compile(r"\bget(?:Declared)?(?:Method|Field)\(|\b(?:forName|setField)\(|^\s*@")
    computed_lookup = re.compile(r"""\bget(?:Declared)?(?:Method|Field)\((?!"\w+"\s*[,)])""")
    global_lookup = re.compile(r"""\b(?:forName|loadClass)\((?!"[\w.$]+"\s*[,)])""")
    global_lookup_words = ("forName", "loadClass")
    lookup_words = ("getMethod", "getDeclaredMethod", "getField", "getDeclaredField")
    modules_are_values = False
    names_arguments = False
    injects_by_name = True
    implements_at_run_time = True
    library_methods = words("toString equals hashCode clone finalize")

    def is_reflected(self, document: Document, declaration: Declaration) -> bool:
        # What a component is given by its constructor is no data, and no mapper or template reads it.
        owner, head = declaration.parent, document.text[declaration.start : declaration.offset]
        is_given = declaration.kind == "field" and head.lstrip().startswith("private final ")
        is_offered = owner and (
            declaration.name in map(annotated.property_of, owner.children)
            or _ADDING_GETTERS.intersection(owner.decorators)
        )
        return not (is_given and owner and annotated.is_component(owner)) or bool(is_offered)

    def is_library_method(self, document: Document, declaration: Declaration) -> bool:
        modifiers = document.text[declaration.signature[0] : declaration.offset].split()
        return declaration.name in self.library_methods and "static" not in modifiers

    def name_readers(self, document: Document, declaration: Declaration) -> str:
        own, owner = annotated.on(document, declaration), declaration.parent
        if "native" in document.text[declaration.signature[0] : declaration.offset].split():
            return "is native, so its code is found by its name"
        if declaration.name in ("serialVersionUID", "serialPersistentFields"):
            return "is read by serialization"
        types = [owner.name, *(base.name for base in owner.bases)] if owner else []
        is_open = declaration.kind == "method" and (
            declaration.abstract or self.is_public(document, declaration)
        )
        if is_open and any(name.endswith(("MBean", "MXBean")) for name in types):
            return "is offered by name through JMX"
        if annotated.GIVES_NAME.search(own):
            return ""
        if declaration.kind == "class" and "Entity" in declaration.decorators:
            return "is stored, and no annotation names its table"
        if declaration.kind == "field" and owner and annotated.is_stored(owner):
            return "" if _NOT_STORED.search(own) else "is stored, and no annotation names its column"
        if self.is_injected_by_name(document, declaration):
            return "is one of several factories of its type, among which injection chooses by name"
        return ""

    def is_injected_by_name(self, document: Document, declaration: Declaration) -> bool:
        return len(_factories_like(document, declaration)) > 1

    def parameter_readers(self, document: Document, function: Declaration, offset: int) -> str:
        whole = readings.trail_at(document, offset)[1]
        own = document.text[whole.start_byte : offset]
        if annotated.GIVES_NAME.search(own):
            return ""
        marks = re.findall(r"@(\w+)", own)
        if naming := [mark for mark in marks if mark not in annotated.PLAIN and not _UNNAMED.fullmatch(mark)]:
            return f"is marked @{naming[0]} with no name of its own"
        is_filled = annotated.handles_requests(document, function) and _TEXT_OR_NUMBER.search(own)
        if is_filled and not any(mark.endswith(("Body", "Payload")) for mark in marks):
            return "is a plain value that a request fills"
        word = document.text[offset : whole.end_byte]
        is_spelled = re.search(rf"[:#{{]{re.escape(word)}\b", annotated.on(document, function))
        return f"stands in an annotation of {function.name}" if is_spelled else ""

    def other_spellings(self, declaration: Declaration) -> Iterator[str]:
        # Expression languages, serialisers and Kotlin know an accessor by the name of its property.
        if name := annotated.property_of(declaration):
            yield name

    def derived_names(self, document: Document, declaration: Declaration) -> re.Pattern[str] | None:
        name, owner = declaration.name, declaration.parent
        if declaration.kind == "field" and owner and annotated.is_stored(owner):
            part = re.escape(name[0].upper() + name[1:])
            return re.compile(rf"\b[a-z]\w*By\w*?({part})(?![a-z])\w*\([^;{{}}]*\);")
        if annotated.is_component(declaration) and not annotated.GIVES_NAME.search(
            annotated.on(document, declaration)
        ):
            bean = re.escape(name[0].lower() + name[1:])
            return re.compile(
                rf"""(?:[{{ (]@|#\{{|(?:Qualifier|getBean|DependsOn)\("|\b(?:ref|name) ?= ?")({bean})\b"""
            )
        return None


def _factories_like(document: Document, method: Declaration) -> list[Declaration]:
    """Return the methods of a class that make objects of the same type as this one, for injection."""

    def product(one: Declaration) -> list[str]:
        is_factory = one.kind == "method" and not _FACTORIES.isdisjoint(one.decorators)
        return document.text[one.signature[0] : one.offset].split()[-1:] if is_factory else []

    made = product(method)
    return [one for one in method.parent.children if product(one) == made] if made and method.parent else []
