"""The chart: a row of bar panels for each corpus."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from html import escape

from bench.results import PEERS, TITLES, Missing, Results, all_right, figure, label, median
from bench.targets import reference_bytes

_SHOWN = ("truename", "server", "truename-peer-server", "peer-server", *PEERS, "git-grep")
_LEFT, _PANEL, _BAR, _ROW, _HEAD = 185, 175, 105, 20, 48
_OURS, _OTHERS, _WRONG = "#0969da", "#8c959f", "#cf222e"
Bar = tuple[float, bool]


def _timed(question: str, mode: str, results: Results, name: str) -> Bar:
    samples = results.get(name, "cold") if mode == "cold" else results.samples(name, question, mode)
    return median(samples), all_right(samples)


_PANELS: dict[tuple[str, str], Callable[[Results, str], Bar]] = {
    ("Launch to references", "ms"): lambda results, name: _timed("references", "cold", results, name),
    ("Warm references", "first question, ms"): lambda results, name: _timed(
        "references", "first", results, name
    ),
    ("Diagnostics", "after an edit, ms"): lambda results, name: _timed(
        "diagnostics", "edited", results, name
    ),
    ("Size of references", "kB"): lambda results, name: (reference_bytes(results, name) / 1000, True),
    ("Memory", "whole process tree, MB"): lambda results, name: (results.get(name, "memory")["rss"], True),
}


def draw(results: Results) -> str:
    block = _HEAD + _ROW * len(_SHOWN) + 12
    width, height = _LEFT + _PANEL * len(_PANELS), block * len(TITLES) + 30
    shapes = [shape for row, corpus in enumerate(TITLES) for shape in _corpus(results, corpus, row * block)]
    key = "Shorter is better. Each panel has its own scale. ✗: wrong or stale answers (for grep, comments)."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
            'font-family="sans-serif" font-size="12" fill="#1f2328">',
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            *shapes,
            _text(12, height - 12, key),
            "</svg>\n",
        ]
    )


def _corpus(results: Results, corpus: str, top: int) -> Iterator[str]:
    rows = {name: top + _HEAD + _ROW * number for number, name in enumerate(_SHOWN)}
    yield _text(12, top + 22, TITLES[corpus], bold=True)
    for name, y in rows.items():
        yield _text(12, y + 11, label(corpus, name).replace("`", ""))
    for column, ((title, unit), measure) in enumerate(_PANELS.items()):
        x = _LEFT + _PANEL * column
        yield _text(x, top + 22, title, bold=True)
        yield _text(x, top + 38, unit)
        bars: dict[str, Bar] = {}
        for name in _SHOWN:
            try:
                bars[name] = measure(results, f"{corpus}.{name}")
            except Missing:
                continue
        for name, (value, right) in bars.items():
            if value:
                length = max(1, round(_BAR * value / max(bar[0] for bar in bars.values())))
                colour = _WRONG if not right else _OURS if name.startswith("truename") else _OTHERS
                yield f'<rect x="{x}" y="{rows[name]}" width="{length}" height="14" fill="{colour}"/>'
                yield _text(x + length + 4, rows[name] + 11, figure(value) + ("" if right else " ✗"))


def _text(x: int, y: int, text: str, *, bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x}" y="{y}"{weight}>{escape(text)}</text>'
