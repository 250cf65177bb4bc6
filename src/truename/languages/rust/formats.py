"""How Rust's macros make data of names."""

from __future__ import annotations

import re

from truename.languages.semantics.formats import Formats


class RustFormats(Formats):
    keyed_by_name = re.compile(r"stringify!\((\$\w+)\)(?:\.\w+\(\))*\s*(?:,|=>)[^\n\"]*\1\b")
