"""The symbols that a page or a template can name with no object or module before them."""

from __future__ import annotations

from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.usage import Use
from truename.analysis.symbols.places import Place
from truename.syntax import TYPE_KINDS, markup


class PageNames:
    """Judges the bare names in markup for one symbol. Its methods block."""

    def __init__(self, main: Place, exposed: Exposure) -> None:
        self._main = main
        self._exposed = exposed
        self._uses = exposed.uses

    def may_name_member(self, use: Use) -> bool:
        """Return whether a bare name may be a member of the object behind a template: `@click="save"`."""
        if self._uses.templates_see_globals:
            # The class of a component is a library's subclass, whose public members its template gets.
            is_managed = bool(self._exposed.bases.foreign or self._exposed.bases.unknown)
            declared = self._main.declaration
            is_public = declared is not None and self._uses.is_public(self._main.document, declared)
            return is_managed and is_public and _is_variable(use) == self._exposed.is_data
        return self._is_evaluated_in_the_page(use)

    def may_name_global(self, use: Use) -> bool:
        """Return whether text may name a global: of a classic script, or of the language of a template."""
        main, (document, site) = self._main, use
        if main.declaration is None or site.receiver:
            return False
        is_markup = site.role == "prose" or not document.kind.family
        if self._uses.templates_see_globals:
            is_used = site.form == "template" and (_is_called(use) or main.kind != "function")
            is_quoted = site.form == "name" and is_markup and main.kind in TYPE_KINDS
            return (is_used or is_quoted) and not document.text.endswith("$", 0, site.offset)
        if not self._uses.is_global_in_pages(main.document, main.declaration):
            return False
        if site.form == "name":
            return document.kind.role == "template" and main.kind == "function"
        is_handler = site.form == "expression" and _is_called(use)
        return (
            is_handler
            or site.form == "script"
            or (site.form == "template" and self._is_evaluated_in_the_page(use))
        )

    def _is_evaluated_in_the_page(self, use: Use) -> bool:
        """Return whether a page's own language may evaluate a bare name.

        A tag is more often a server's, so a name in one must be called, or be the member of a literal.
        """
        document, site = use
        if not self._uses.runs_in_pages or document.kind.role in ("config", "data", "prose"):
            return False
        is_in_literal = self._main.is_member and not self._exposed.owners and "<%" not in document.text
        return _is_called(use) or is_in_literal or not markup.is_in_a_tag(document.text, site.offset)


def _is_called(use: Use) -> bool:
    return use.document.text.startswith("(", use.site.offset + len(use.site.word))


def _is_variable(use: Use) -> bool:
    """Return whether a name in a template holds a value: it has a sigil, or a form's field is bound to it."""
    before = use.document.text[max(0, use.site.offset - 40) : use.site.offset]
    return before.endswith("$") or ":model" in before.rpartition(" ")[2]
