"""The generated part of the results page."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from bench import chart, targets
from bench.parts import CONTESTANTS
from bench.prepare import Failure
from bench.results import MODES, TITLES, Json, Missing, Results, all_right, figure, label, median

BEGIN = "<!-- bench:begin -->"
END = "<!-- bench:end -->"
_WAYS = "repeated / first / after an edit"
Row = list[str]


def around(page: Path) -> tuple[str, str]:
    """The page's own text, before and after the generated part."""
    before, begun, rest = (
        page.read_text("utf-8").partition(BEGIN) if page.exists() else ("", BEGIN, END + "\n")
    )
    _, ended, after = rest.partition(END)
    if not (begun and ended):
        raise Failure(f"{page} has no place for the results; add the lines {BEGIN} and {END} to it.")
    return before, after


def write(results: Results, page: Path) -> str:
    """Rewrite the page and its chart. Gives the table of targets."""
    if not results.stored:
        raise Failure("There are no results yet; run the benchmark without --part.")
    before, after = around(page)
    picture = page.with_suffix(".svg")
    picture.write_text(chart.draw(results), "utf-8")
    body = "\n\n".join(_sections(results, picture.name))
    page.write_text(f"{before}{BEGIN}\n\n{body}\n\n{END}{after}", "utf-8")
    return _targets(results, "truename")


def _sections(results: Results, picture: str) -> Iterator[str]:
    yield f"![Time, size and memory of each contestant]({picture})"
    yield _setting(results)
    yield "## Targets"
    yield "Truename as installed, on ty and tsserver. Warm times are for first questions."
    yield _targets(results, "truename")
    yield "Truename on the peers' servers, pyright and typescript-language-server (tls):"
    yield _targets(results, "truename-peer-server")
    for corpus, title in TITLES.items():
        yield f"## {title}"
        yield f"Warm calls in ms: {_WAYS}. ✗ marks a median with wrong or short answers among its samples."
        header = ["", "References", "Definition", "Hover", "Outline", "Diagnostics after an edit"]
        yield _table(header, (_warm(results, corpus, name) for name in CONTESTANTS))
        header = ["", "Launch to references, ms", "Complete at once", "Right, no edit", "Right after an edit"]
        header += ["Bytes of references", "Memory, MB", "The bridge's share", "Shared pages split"]
        yield _table(header, (_costs(results, corpus, name) for name in CONTESTANTS))
    yield "## The bridge's share"
    yield f"Truename's time as a multiple of its limit (1.2 × the bare server + 5 ms): {_WAYS}."
    yield _table(["", "Definition", "Hover", "Outline", "References, `audit=off`"], _shares(results))
    yield "## Commands"
    yield f"A whole process with the daemon running, in ms: {_WAYS}."
    header = [
        "",
        "`python -c pass`",
        "`truename definition`",
        "`truename references`",
        "First command, no daemon",
    ]
    yield _table(header, (_commands(results, corpus) for corpus in TITLES))
    yield "## Two million lines"
    yield f"Processor time of the MCP process and the daemon per call, in ms: {_WAYS}."
    yield _table(["", "Django alone", "Among other packages"], _scale(results))
    yield "## Sixteen clients"
    yield _cell(partial(_soak_summary, results))
    yield _table(["Fifth of the run", "1", "2", "3", "4", "5"], _soak(results))


def _table(header: Row, rows: Iterable[Row]) -> str:
    shown = [header, ["---"] * len(header), *(row for row in rows if any(row[1:]))]
    return "\n".join(f"| {' | '.join(row)} |" for row in shown) if shown[2:] else "Not measured."


def _cell(compute: Callable[[], str]) -> str:
    try:
        return compute()
    except Missing:
        return ""


def _ways(compute: Callable[[str], str]) -> str:
    cells = [_cell(partial(compute, mode)) for mode in MODES]
    return " / ".join(cell or "–" for cell in cells) if any(cells) else ""


def _timed(samples: list[Json]) -> str:
    return figure(median(samples)) + ("" if all_right(samples) else " ✗")


def _score(samples: list[Json]) -> str:
    return f"{sum(sample['right'] for sample in samples)} of {len(samples)}"


def _setting(results: Results) -> str:
    settings = [result["setting"] for result in results.stored.values()]
    latest = max(settings, key=lambda setting: str(setting["run"]))
    runs, builds = (len({setting[key] for setting in settings}) for key in ("run", "source"))
    load = median(list(results.stored.values()), "load")
    text = "Measured on {run:.10} on {machine}, with {versions}.".format(**latest)
    text += f" The median load was {load:.1f}."
    if runs > 1:
        text += f" Merged from {runs} runs{f' of {builds} builds' if builds > 1 else ''}."
    return text if all(setting["offline"] for setting in settings) else text + " The network was not cut off."


def _targets(results: Results, ours: str) -> str:
    return _table(["What", "Target", *TITLES.values(), ""], targets.rows(results, ours))


def _series(results: Results, name: str, question: str) -> str:
    cells = _ways(lambda mode: _timed(results.samples(name, question, mode)))
    return cells or _cell(lambda: "no answer ✗" * bool(results.samples(name, question, "opening")))


def _warm(results: Results, corpus: str, contestant: str) -> Row:
    name = f"{corpus}.{contestant}"
    cells = [
        _series(results, name, question) for question in ("references", "definition", "hover", "outline")
    ]
    checks = _cell(lambda: _timed(results.samples(name, "diagnostics", "edited")))
    return [label(corpus, contestant), *cells, checks or _series(results, name, "diagnostics")]


def _costs(results: Results, corpus: str, contestant: str) -> Row:
    name = f"{corpus}.{contestant}"

    def score(*modes: str) -> str:
        return _score(
            [
                one
                for series in results.get(name, "samples").values()
                for one in series
                if one["mode"] in modes
            ]
        )

    def megabytes(field: str) -> str:
        value = results.get(name, "memory")[field]
        return f"{value:,.0f}" if value else ""

    cells: list[Callable[[], str]] = [
        lambda: figure(median(results.get(name, "cold"))),
        lambda: _score(results.get(name, "cold")),
        partial(score, "opening", "first", "repeated"),
        partial(score, "edited"),
        lambda: f"{targets.reference_bytes(results, name):,}",
        *(partial(megabytes, field) for field in ("rss", "bridge", "pss")),
    ]
    return [
        label(corpus, contestant),
        *("" if contestant.endswith("unaudited") else _cell(one) for one in cells),
    ]


def _shares(results: Results) -> Iterator[Row]:
    def share(corpus: str, pair: tuple[str, str], question: str, mode: str) -> str:
        samples, bare = targets.against_bare(results, corpus, pair, question, mode)
        return f"{median(samples) / targets.allowance(bare):.2f}"

    for corpus, title in TITLES.items():
        for pair in targets.PAIRS:
            cells = [_ways(partial(share, corpus, pair, question)) for question in targets.QUESTIONS]
            yield [f"{title}, {label(corpus, pair[0])}", *cells]


def _commands(results: Results, corpus: str) -> Row:
    name = f"{corpus}.command"
    return [
        TITLES[corpus],
        _cell(lambda: _timed(results.samples(name, "python", "first"))),
        *(_series(results, name, question) for question in ("definition", "references")),
        _cell(lambda: _timed(results.get(name, "cold"))),
    ]


def _scale(results: Results) -> Iterator[Row]:
    def own(question: str, corpus: str) -> str:
        return _ways(lambda mode: figure(targets.own_time(results, corpus, question, mode)))

    def stored(key: str, show: Callable[..., str], corpus: str) -> str:
        return show(results.get(f"scale.{corpus}", key))

    rows: dict[str, Callable[[str], str]] = {
        "Python files; lines": partial(stored, "size", lambda size: "{files:,}; {lines:,}".format(**size)),
        **{question.capitalize(): partial(own, question) for question in (*targets.QUESTIONS, "diagnostics")},
        "References with the server's time": lambda corpus: _series(results, f"scale.{corpus}", "references"),
        "Launch to references, ms": partial(stored, "cold", _timed),
        "References of `QuerySet.filter`; a search by name; `code_map` (once each, whole time)": partial(
            stored, "wide", lambda samples: "; ".join(_timed([sample]) for sample in samples)
        ),
        "Own memory at the peak, MB: before those three; after each": partial(
            stored, "peaks", lambda peaks: "; ".join(map(figure, peaks))
        ),
        "Whole tree at the end, MB": partial(stored, "memory", lambda memory: figure(memory["rss"])),
    }
    for title, compute in rows.items():
        yield [title, *(_cell(partial(compute, corpus)) for corpus in ("django", "large"))]


def _soak_summary(results: Results) -> str:
    calls, edits, seconds, middle, slow = (
        results.get("soak", key) for key in ("calls", "edits", "seconds", "median_ms", "p99_ms")
    )
    return (
        f"{calls:,} calls and {edits} edits in {seconds:.0f} s. With every client asking without pause, "
        f"the median call took {figure(middle)} ms and the 99th percentile {figure(slow)} ms."
    )


def _soak(results: Results) -> Iterator[Row]:
    for field, title in (("rss", "Whole tree, MB"), ("daemon", "The daemon, MB"), ("files", "Open files")):
        try:
            yield [title, *(f"{value:,.0f}" for value in targets.fifths(results, field))]
        except Missing:
            return
