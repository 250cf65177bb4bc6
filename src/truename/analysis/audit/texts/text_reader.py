"""Whether a program could get from some text that spells a symbol's name to that symbol."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cached_property

from truename.analysis.audit import exposure
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.texts import lookups, strings_of_tests
from truename.analysis.audit.texts.exact_paths import ExactPaths
from truename.analysis.audit.texts.member_names import MemberNames
from truename.analysis.audit.texts.related_files import RelatedFiles
from truename.analysis.audit.texts.top_level_names import TopLevelNames
from truename.analysis.audit.usage import Hit, Use, mention
from truename.analysis.minified import is_minified_at
from truename.analysis.symbols import module_uses, places
from truename.syntax import TYPE_KINDS

# What stands before a string that is one part of a file's path.
_PATH_CALL = re.compile(
    r"(?:(?:\b(?:(?:file)?path\.(?:[jJ]oin|resolve)|Path|joinpath|mkdir|makedirs|mktemp)|(?:dir|path|folder)\.join)"
    r"""\([^()]*|[\w)] / )["']\Z"""
)


def as_possible(use: Use, reason: str = "", *, harmless: bool = False) -> Hit:
    """Return the hit for text that a program may read as the symbol's name."""
    usual = "string" if use.document.kind.family else "other_language"
    return Hit(use.document, replace(use.site, role="string"), reason=reason or usual, harmless=harmless)


class TextReader:
    """Judges the text that spells one symbol's name. Its methods block."""

    def __init__(self, found: Findings, exposed: Exposure, module: module_uses.ModuleUses | None) -> None:
        self._found = found
        self._main = found.main
        self._exposed = exposed
        self._uses = exposed.uses
        self._paths = ExactPaths(found)
        self._member = MemberNames(found, exposed)
        self._top_level = TopLevelNames(found, exposed, module)

    @classmethod
    async def of(cls, found: Findings) -> TextReader:
        exposed, main = await exposure.of(found), found.main
        in_module = exposed.uses.modules_are_values and not main.is_member and main.kind not in TYPE_KINDS
        known = in_module and found.call.snapshot.is_project(main.path)
        return cls(
            found,
            exposed,
            await module_uses.of(found.call, main.path, quick=found.mode == "quick") if known else None,
        )

    def verdict(self, use: Use) -> Hit | None:
        document, site = use
        if site.role == "export":
            return self._exported(use)
        if self.reaches(use):
            return replace(
                as_possible(use), exact=self._paths.holds(use, looked_up=lookups.looks_up(self._exposed, use))
            )
        # Where a string that is stored ends up is not known, though nothing is seen to look it up.
        stored = site.form == "stored" and document.path in self._top_level.reaching
        return as_possible(use, harmless=True) if stored else mention(*use)

    def reaches(self, use: Use) -> bool:
        """Return whether a program could get from an occurrence to the symbol."""
        form, declared = use.site.form, self._main.declaration
        if form == "path" and self._is_in_our_namespace(use):
            return True
        if self._related.may_name(use) or self._paths.is_its_own_label(use) or lookups.reaches_private(use):
            return True
        if form in ("prose", "path") or (form == "script" and not self._uses.runs_in_pages):
            return False
        is_foreign = use.document.kind.family != self._main.document.kind.family
        if is_foreign and is_minified_at(use.document, use.site.offset):
            return False
        if strings_of_tests.is_in_a_title(use) or self._is_own_value(use):
            return False
        is_member = self._main.is_member or self._main.is_key
        if not is_member and self._top_level.is_out_of_reach(use):
            return False
        if lookups.looks_up(self._exposed, use) or (form == "template" and self._compiles_templates):
            return True
        if form in ("name", "expression") and self._is_a_part_of_a_path(use):
            return False
        if form == "name" and not use.site.receiver and strings_of_tests.names_something_beside_it(use):
            return False
        if declared and declared.is_confined and not is_member and use.document.path != self._main.path:
            return False
        return (self._member if is_member else self._top_level).reaches(use)

    @staticmethod
    def _is_a_part_of_a_path(use: Use) -> bool:
        """Return whether a string names a file or a folder, as in `home / "logs.db"`."""
        document, site = use
        start = site.offset - len(site.receiver) - bool(site.receiver)
        return bool(_PATH_CALL.search(document.text, max(0, start - 120), start))

    def _is_own_value(self, use: Use) -> bool:
        """Return whether a string is the value of the enum's member that it spells, or a class's label."""
        declared = self._main.declaration
        if not (
            declared
            and use.document == self._main.document
            and declared.offset < use.site.offset < declared.end
        ):
            return False
        method = places.enclosing_callable(use.document, use.site.offset)
        is_description = method is not None and method.name in self._uses.describing_methods
        return self._main.kind == "enum_member" or (self._main.kind == "class" and is_description)

    def _is_in_our_namespace(self, use: Use) -> bool:
        """Return whether a string is like `"cart/addItem"`, by which a store knows its module's members."""
        (document, site), main = use, self._main
        namespace = self._uses.namespace_of(document, site) if document.kind.family else ""
        if not namespace:
            return False
        is_registered = main.is_key or main.kind == "method" or self._top_level.is_searched
        is_inside = (
            main.declaration
            and document == main.document
            and main.offset < site.offset < main.declaration.end
        )
        is_ours = namespace in re.split(r"[/.]", main.path) or bool(places.sites(main.document, namespace))
        return is_registered and is_ours and not is_inside

    def _exported(self, use: Use) -> Hit | None:
        found, path = self._found, use.document.path
        if self._main.is_member:
            return None
        if path in self._top_level.reaching:
            return Hit(*use, reason="" if found.with_overrides else "string")
        own = (other for other in found.uses.values() if other.document.path == path)
        declares = any(other.site.role in ("declaration", "import") for other in own)
        return None if declares else Hit(*use, reason="string")

    @cached_property
    def _related(self) -> RelatedFiles:
        return RelatedFiles(self._found, self._exposed, self._top_level.modules)

    @cached_property
    def _compiles_templates(self) -> bool:
        """Whether the project has templates that become code of its own language."""
        call, pattern = self._found.call, self._uses.compiled_template
        paths = call.snapshot.containing("template") if pattern else ()
        return any(pattern and pattern.search(call.document(path).text) for path in paths)
