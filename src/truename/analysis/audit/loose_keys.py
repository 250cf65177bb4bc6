"""The keys of literals and the attributes of tags that no type ties to a symbol, yet may set it."""

from __future__ import annotations

import re
from functools import cached_property

from truename import syntax
from truename.analysis.audit.usage import Use
from truename.analysis.symbols.overrides import Shape
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.uses import Uses
from truename.syntax import spelling
from truename.workspace.call import Call


class LooseKeys:
    """Judges those that are named like one symbol. Its methods block."""

    def __init__(self, call: Call, main: Place) -> None:
        self._call = call
        self._main = main

    def reason(self, use: Use, shape: Shape | None, *, resolved: bool) -> str:
        """Return why a key or an argument's name may mean the symbol, or "" if it cannot.

        `shape` is that of a member's type. `resolved`: the server leads from the site to itself.
        """
        main, keys = self._main, Uses.of(use.document.kind).keys_beside(*use)
        if keys and main.symbols.is_property(main.document, main.offset):
            names = (main.module_name, "-".join(spelling.parts(main.module_name)))
            return "key" if any(name in use.document.text for name in names) else ""
        if resolved and (self._may_be_an_attribute(use) if keys is None else self._may_meet_our_key(use)):
            return "key"
        if keys is None or not main.is_member:
            return "" if resolved else "untyped"
        # Where shapes are checked, no literal has the type of a class with a private member.
        assert main.declaration
        if shape and not main.symbols.is_in_shape(main.document, main.declaration):
            return ""
        if shape is None or main.name not in shape.required:
            return "key"
        return "key" if keys <= shape.members or shape.accepts(keys) else ""

    def may_listen(self, use: Use) -> bool:
        """Return whether a site names an event or a slot in markup, which a field or a key may declare."""
        main, code = self._main, syntax.embedded(use.document)
        if not (code and use.site.offset in code.listeners and (main.kind == "field" or main.is_key)):
            return False
        # What one component declares is for its own tags alone.
        return not main.document.kind.host or main.module_name in use.document.text

    def _may_be_an_attribute(self, use: Use) -> bool:
        """Return whether a site is an attribute of a component with no type, which may wrap one with ours."""
        main, owner = self._main, self._main.declaration and self._main.declaration.parent
        is_typed = owner.kind in ("interface", "type") if owner else self._is_inline
        return main.kind != "method" and is_typed and Uses.of(use.document.kind).is_on_a_component(*use)

    def _may_meet_our_key(self, use: Use) -> bool:
        """Return whether a literal may fill the nameless type that has our key, or be merged with ours."""
        main = self._main
        if not main.is_key or main.symbols.is_inline_member(use.document, use.site.offset):
            return False
        if not self._is_inline:
            return self._is_merged
        around = syntax.enclosing(main.document, main.offset)
        word = around.name if around and not main.document.kind.host else main.module_name
        is_near = use.document == main.document or word in use.document.text
        # The checker reports a literal that lacks a required one.
        return is_near and not main.symbols.is_required_inline(main.document, main.offset)

    @cached_property
    def _is_inline(self) -> bool:
        return self._main.is_inline_member

    @cached_property
    def _is_merged(self) -> bool:
        """Whether code merges the literal that has our key with other objects, as it may some defaults."""
        call, main, formats = self._call, self._main, Formats.of(self._main.document.kind)
        names = formats.holders_of_key(main.document, main.offset) if formats.merging else []
        if not names:
            return False
        pattern = re.compile(formats.merging.replace("OWNER", "|".join(map(re.escape, names))))
        return any(pattern.search(call.document(path).text) for path in call.snapshot.containing(names[-1]))
