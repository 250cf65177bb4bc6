"""Between code points and the units in which a server counts columns."""

from __future__ import annotations

# In order of preference: Python's own indices need no conversion.
ENCODINGS = ("utf-32", "utf-16", "utf-8")


def width(text: str, encoding: str) -> int:
    """How many units a text takes."""
    if encoding == "utf-32" or text.isascii():
        return len(text)
    if encoding == "utf-8":
        return len(text.encode("utf-8", "surrogatepass"))
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def index(line: str, units: int, encoding: str) -> int:
    """The index that lies so many units into a line. Held to the line; inside a character, its start."""
    low, high = 0, max(0, min(units, len(line)))
    if width(line[:high], encoding) <= units:
        return high
    while low < high:
        middle = (low + high + 1) // 2
        if width(line[:middle], encoding) <= units:
            low = middle
        else:
            high = middle - 1
    return low
