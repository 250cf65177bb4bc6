"""How the preprocessor makes data of names."""

from __future__ import annotations

import re

from truename.languages.semantics.formats import Formats


class CFormats(Formats):
    keyed_by_name = re.compile(r"\{\s*(?:\.\w+ = )?#(\w+)\s*,[^\n{}]*\b\1\b")
