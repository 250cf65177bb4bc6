"""What makes two declarations one symbol, and how members of one name are related."""

from __future__ import annotations

from typing import Literal

from truename.languages.facet import Facet
from truename.syntax import Declaration, Site
from truename.text.document import Document


class Symbols(Facet):
    module = "symbols"

    # Declarations of one qualified name within this unit are one symbol. "stem" joins a file to its stub.
    unit: Literal["stem", "folder", "project"] = "stem"
    # Two bodies of one name in one scope are different functions.
    overloads = False
    # Redeclaring a member of a base overrides it. Otherwise it only hides it.
    overrides = True
    # A type can satisfy an interface without naming it, and the server does not know which types do.
    duck_typed = True
    # The checker refuses a value that lacks a required member of its declared type.
    checks_shapes = False
    # A member of one base can stand in for that of another.
    mixins = True
    # Without mixins, a member that a type inherits can still implement an interface that the type names.
    inherited_members_implement = False
    # Some of the text is never compiled, and servers guess there.
    preprocessed = False
    # A field and a method of one type can have the same name.
    fields_apart = False
    # Several files of one unit can each have their own function of one name.
    file_local_functions = False
    # A type gets its bases from separate blocks, which may be in any file.
    implementing_blocks = False
    # The stems of the files that stand for their folder's module.
    index_names: tuple[str, ...] = ()
    # The endings of the files that only declare what another file of that stem defines.
    stub_suffixes: tuple[str, ...] = ()
    # The manifest of a package whose build writes stubs of its sources.
    stub_manifest = ""
    # A type that is declared in a class is like any member: objects have it, and heirs may replace it.
    types_are_members = False
    # The receivers that mean the object or the class of the method in which they stand.
    self_names: tuple[str, ...] = ("self", "this")
    # Each top-level declaration of one of these names is a symbol of its own.
    repeatable_names: tuple[str, ...] = ()
    # A sign that stands before the names of variables, and that a server counts as part of them.
    sigil = ""
    # The first part of a path that starts at the project's root.
    root_names: tuple[str, ...] = ()
    # A built-in type. Its file, and those of its ancestors, are large and declare many a common member.
    common_type = ""
    # How the calls start that make a base with fields alone, which no class of the project can be.
    record_makers: tuple[str, ...] = ()

    def is_stub(self, path: str) -> bool:
        """Return whether a file only declares what another defines."""
        return path.endswith(self.stub_suffixes)

    def published_stub(self, manifest: str) -> str:
        """Return the path that a manifest's text gives for the types of its whole package, or ""."""
        return ""

    def stem(self, path: str) -> str:
        """Return a path without its extension. A file and its stub have the same stem."""
        if suffix := next((suffix for suffix in self.stub_suffixes if path.endswith(suffix)), ""):
            return path.removesuffix(suffix)
        folder, slash, name = path.rpartition("/")
        return folder + slash + (name.rpartition(".")[0] or name)

    def module_parts(self, path: str) -> list[str]:
        """Return the folders and the stem that name a file's module, of which an index file is no part."""
        parts = self.stem(path).split("/")
        return parts[:-1] if parts[-1] in self.index_names and len(parts) > 1 else parts

    def after_sigil(self, text: str, offset: int) -> int:
        """Return where the name starts that a server or a user points at."""
        return offset + len(self.sigil) if text.startswith(self.sigil, offset) else offset

    def is_super(self, receiver: str) -> bool:
        """Return whether a receiver means the bases of the class in which it stands."""
        return receiver.partition("(")[0] == "super"

    def package_names(self, manifest: str) -> list[str]:
        """Return the names that the text of a `stub_manifest` may give to its package."""
        return []

    def can_overload(self, document: Document, declaration: Declaration | None) -> bool:
        """Return whether another declaration of this name, with another head, is a symbol of its own."""
        return self.overloads

    def is_conditional(self, document: Document, declaration: Declaration) -> bool:
        """Return whether an attribute keeps a declaration to some builds."""
        return False

    def is_property(self, document: Document, offset: int) -> bool:
        """Return whether a component's variable or key at an offset is set by those who use the component."""
        return False

    def is_bound_late(self, document: Document, call: Site) -> bool:
        """Return whether a call stands in a template, so that its arguments' types choose its function."""
        return False

    def is_class_private(self, declaration: Declaration) -> bool:
        """Return whether each class has its own member of this name, which no subclass overrides."""
        return False

    def is_in_shape(self, document: Document, declaration: Declaration) -> bool:
        """Return whether a member counts when its type is used as another that has the same members."""
        return True

    def is_structural(self, kind: Declaration) -> bool:
        """Return whether a checker takes any type with the same members for an abstract one."""
        return True

    def means_outer_name(self, document: Document, site: Site) -> bool:
        """Return whether a bare name in the body of a class means one from outside, and not its member."""
        return False

    def is_inline_member(self, document: Document, offset: int) -> bool:
        """Return whether the name at an offset is a member of a type that has no name."""
        return False

    def is_taken_apart(self, document: Document, offset: int) -> bool:
        """Return whether such a member types a parameter that is destructured, with nothing left over."""
        return False

    def is_required_inline(self, document: Document, offset: int) -> bool:
        """Return whether the name at an offset is a required member of a type with no name, and no cast's."""
        return False

    def is_optional(self, document: Document, declaration: Declaration) -> bool:
        """Return whether a value can lack this member and still have the member's type."""
        return True
