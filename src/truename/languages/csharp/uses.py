"""How C# code reaches a symbol without spelling its name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.syntax.dialect import words


class CSharpUses(Uses):
    plain_decorators = words(
        "Obsolete MethodImpl SuppressMessage DebuggerStepThrough Flags EditorBrowsable Pure"
    )
    lookup = re.compile(r"\bGet(?:Method|Field|Property|Member|Type)\(|\bInvokeMember\(|^\s*\[")
    computed_lookup = re.compile(r"""\bGet(?:Method|Field|Property|Member)\((?!"\w+"\s*[,)]|nameof\()""")
    global_lookup = re.compile(r"""\.GetType\((?!\)|"[\w.+, ]+"\s*[,)])""")
    global_lookup_words = ("GetType",)
    lookup_words = ("GetMethod", "GetField", "GetProperty", "GetMember")
    modules_are_values = False

    def short_names(self, declaration: Declaration) -> Iterator[str]:
        short = declaration.name.removesuffix("Attribute")
        if declaration.kind == "class" and short not in ("", declaration.name):
            yield short
