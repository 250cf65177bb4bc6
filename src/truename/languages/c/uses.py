"""How C and C++ code reaches a symbol without spelling its name as an identifier."""

from __future__ import annotations

import re

from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.syntax.dialect import words
from truename.text.document import Document

# The names that a library's templates use on the types that they are given. A server skips the bodies of
# functions in headers, so it reports no error when one of these is gone.
_REQUIRED_MEMBERS = words("""
    begin end rbegin rend lock unlock try_lock try_lock_for try_lock_until lock_shared unlock_shared
    try_lock_shared allocate deallocate rebind swap value_type iterator_category difference_type
    is_transparent result_type promise_type await_ready await_suspend await_resume get_return_object
    initial_suspend final_suspend return_void return_value yield_value unhandled_exception""")
_REQUIRED_OF_CONTAINERS = words("""
    size empty data front back insert push_back push_front pop_back pop_front emplace_back iterator
    const_iterator size_type reference const_reference pointer""")
# The functions that such templates find beside the types of their arguments.
_FOUND_BY_ARGUMENTS = words("swap begin end to_json from_json hash_value PrintTo format_as make_error_code")
_WRAPPER = "__wrap_"
# What a linker, and a compiler for WebAssembly, put before a function's name.
_PREFIXES = rf"\b{_WRAPPER}|\b__real_|--wrap[=,]|\bModule\._|EXPORTED_FUNCTIONS[^\n]*?\b_"


class CUses(Uses):
    lookup = re.compile(r"\b(?:dlsym|GetProcAddress|invokeMethod|alias|ifunc|weakref|asm|__asm__)\b")
    global_lookup = re.compile(r'\b(?:dlsym|GetProcAddress)\([^,]*,\s*(?![\s"])')
    global_lookup_words = ("dlsym", "GetProcAddress")
    has_one_namespace = True
    modules_are_values = False
    names_arguments = False

    def is_public(self, document: Document, declaration: Declaration) -> bool:
        head = document.text[declaration.signature[0] : declaration.offset].split()
        is_file_local = "static" in head and declaration.kind in ("function", "variable", "constant")
        return super().is_public(document, declaration) and not is_file_local

    def shares_namespace(self, document: Document, declaration: Declaration) -> bool:
        return declaration.kind in ("function", "variable") and not declaration.prototype

    def is_reflected(self, document: Document, declaration: Declaration) -> bool:
        return False

    def name_readers(self, document: Document, declaration: Declaration) -> str:
        if declaration.kind == "function" and declaration.name.startswith(_WRAPPER):
            return f"is called by the linker in place of {declaration.name.removeprefix(_WRAPPER)}"
        is_required = _is_required_by_templates(document, declaration)
        return "is a name that a library's templates use on the types that they get" if is_required else ""

    def derived_names(self, document: Document, declaration: Declaration) -> re.Pattern[str] | None:
        prefixed = rf"(?:{_PREFIXES})({re.escape(declaration.name)})\b"
        return re.compile(prefixed) if declaration.kind == "function" else None

    def test_prefix(self, path: str, declaration: Declaration) -> str:
        return ""


def _is_required_by_templates(document: Document, declaration: Declaration) -> bool:
    name, owner = declaration.name, declaration.parent
    if declaration.kind == "function":
        # C has no such lookup, and neither references nor namespaces.
        is_cpp = bool(declaration.scope) or "&" in document.text[slice(*declaration.signature)]
        return is_cpp and name in _FOUND_BY_ARGUMENTS
    if declaration.kind not in ("method", "type", "struct", "class") or not declaration.scope:
        return False
    is_container = owner is not None and any(one.name in ("begin", "value_type") for one in owner.children)
    return name in _REQUIRED_MEMBERS or (is_container and name in _REQUIRED_OF_CONTAINERS)
