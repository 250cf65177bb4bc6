"""Where an interpreter's packages are installed."""

from __future__ import annotations

from pathlib import Path

_PATTERNS = (
    "lib*/python*/site-packages",
    "lib*/python*/dist-packages",
    "local/lib/python*/dist-packages",
    "Lib/site-packages",
)


def folders_of(interpreter: str) -> list[Path]:
    """Return the folders of installed packages, given an interpreter or its environment. Reads the disk."""
    prefixes = (Path(interpreter), *Path(interpreter).parents[:2])
    return [found for prefix in prefixes for pattern in _PATTERNS for found in prefix.glob(pattern)]
