"""Secrets out of text that is about to be stored."""

from __future__ import annotations

import os
import re

MASK = "[redacted]"
_SECRET_NAME = r"(?:api[_-]?key|access[_-]?key|private[_-]?key|secret|token|passw(?:or)?d|credentials?)"
_SECRET_VARIABLE = re.compile(_SECRET_NAME, re.IGNORECASE)
# Each pattern's first group is kept.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)",
        r"(?i)(\b(?:bearer|authorization: basic) +)[\w.~+/=-]{8,}",
        rf"""(?i)({_SECRET_NAME}\\?["']? *[=:] *\\?["']?)[^\s"'\\,;&(){{}}\[\]]{{6,}}+(?![(\[])""",
        r"(://[^\s/:@]{1,256}:)[^\s/@]{1,256}(?=@)",
        r"()\b(?:AIza|ya29\.|sk-|gh[pousr]_|github_pat_|xox[abprs]-|AKIA|eyJ)[\w.-]{16,}",
    )
]


def known_secrets() -> list[str]:
    """The values of secret-looking environment variables."""
    return [value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name) and len(value) >= 8]


def redact(text: str, known: list[str] | None = None) -> str:
    """Mask known secrets, and text in the shape of one."""
    for value in known_secrets() if known is None else known:
        text = text.replace(value, MASK)
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{MASK}", text)
    return text
