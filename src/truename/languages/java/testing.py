"""Java's tests."""

from __future__ import annotations

import re

from truename.languages.semantics.testing import Testing


class JavaTesting(Testing):
    before_title = re.compile(
        r'(?:@DisplayName\(|@\w*Test\(.*\bname\s*=|\bdynamic(?:Test|Container)\()\s*"\Z'
    )
