"""What can be known of a file from its text alone. This layer knows no server and no workspace.

Every function blocks, is safe in any thread, and takes broken source as normal input.
"""

from truename.syntax.facts import (
    CALLABLE_KINDS,
    CODE_ROLES,
    FIELD_KINDS,
    TYPE_KINDS,
    Base,
    Declaration,
    Import,
    Kind,
    Role,
    Site,
)
from truename.syntax.file_facts import (
    extended_words,
    has_errors,
    imports,
    module_paths,
    package,
    ranges,
    read_ahead,
)
from truename.syntax.host import Embedded, code_text, embedded, host_edits, host_of, markup_rename
from truename.syntax.loading import is_identifier, is_keyword, supports
from truename.syntax.name_endings import with_ending
from truename.syntax.name_sites import identifiers, searchable_text, sites
from truename.syntax.outlines import (
    declaration_at,
    declarations,
    doc_text,
    enclosing,
    outline,
    passing_outline,
)

__all__ = [
    "CALLABLE_KINDS",
    "CODE_ROLES",
    "FIELD_KINDS",
    "TYPE_KINDS",
    "Base",
    "Declaration",
    "Embedded",
    "Import",
    "Kind",
    "Role",
    "Site",
    "code_text",
    "declaration_at",
    "declarations",
    "doc_text",
    "embedded",
    "enclosing",
    "extended_words",
    "has_errors",
    "host_edits",
    "host_of",
    "identifiers",
    "imports",
    "is_identifier",
    "is_keyword",
    "markup_rename",
    "module_paths",
    "outline",
    "package",
    "passing_outline",
    "ranges",
    "read_ahead",
    "searchable_text",
    "sites",
    "supports",
    "with_ending",
]
