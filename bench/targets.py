"""Each target, its measured ratio, and whether it holds. A time counts only if our answers were right."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from bench import soak
from bench.corpus import SUBJECTS
from bench.results import PEERS, TITLES, Json, Missing, Results, all_right, figure, label, median

QUESTIONS = ("definition", "hover", "outline", "references")
PAIRS = (("truename", "server"), ("truename-peer-server", "peer-server"))
_LEVEL = 1.1


@dataclass(frozen=True)
class Verdict:
    text: str
    met: bool


def allowance(bare_ms: float) -> float:
    return 1.2 * bare_ms + 5


def against_bare(
    results: Results, corpus: str, pair: tuple[str, str], question: str, mode: str
) -> tuple[list[Json], float]:
    """Our samples, and the bare server's time."""
    ours = pair[0] + ("-unaudited" if question == "references" else "")
    return results.samples(f"{corpus}.{ours}", question, mode), results.ms(
        f"{corpus}.{pair[1]}", question, mode
    )


def _checked(text: str, met: bool, samples: list[Json]) -> Verdict:
    return Verdict(text, met) if all_right(samples) else Verdict(f"{text}; **wrong answers**", False)


def _overhead(results: Results, corpus: str, ours: str) -> Verdict:
    pair = next(pair for pair in PAIRS if pair[0] == ours)
    cells = {question: against_bare(results, corpus, pair, question, "first") for question in QUESTIONS}
    shares = {question: median(samples) / allowance(bare) for question, (samples, bare) in cells.items()}
    worst = max(shares, key=shares.__getitem__)
    within = sum(share <= 1 for share in shares.values())
    text = f"{within} of {len(shares)} within; worst {shares[worst]:.2f} × the limit ({worst})"
    return _checked(text, shares[worst] <= 1, [one for samples, _ in cells.values() for one in samples])


def _faster(
    question: str, mode: str, rival: str, least: float, results: Results, corpus: str, ours: str
) -> Verdict:
    samples = results.samples(f"{corpus}.{ours}", question, mode)
    ratio = results.ms(f"{corpus}.{rival}", question, mode) / median(samples)
    return _checked(f"{figure(ratio)} ×", ratio >= least, samples)


def _start(results: Results, corpus: str, ours: str) -> Verdict:
    starts = {peer: results.get(f"{corpus}.{peer}", "cold") for peer in PEERS}
    complete = {peer: median(samples) for peer, samples in starts.items() if all_right(samples)}
    if not complete:
        raise Missing
    best = min(complete, key=complete.__getitem__)
    samples = results.get(f"{corpus}.{ours}", "cold")
    ratio = complete[best] / median(samples)
    return _checked(f"{figure(ratio)} × ({label(corpus, best)})", ratio >= 3, samples)


def _command(results: Results, corpus: str, ours: str) -> Verdict:
    name = f"{corpus}.command"
    python = results.ms(name, "python", "first")
    asked = {question: results.samples(name, question, "first") for question in ("definition", "references")}
    ratios = {question: median(samples) / python for question, samples in asked.items()}
    text = ", ".join(f"{figure(ratio)} × ({question})" for question, ratio in ratios.items())
    return _checked(text, max(ratios.values()) <= 4, [one for samples in asked.values() for one in samples])


def reference_bytes(results: Results, name: str) -> int:
    """Only of a whole series: one that was cut short would look lean."""
    samples = results.samples(name, "references", "opening", "first")
    if len(samples) <= len(SUBJECTS[name.partition(".")[0]].references.split()):
        raise Missing
    return sum(sample["bytes"] for sample in samples)


def _bytes(rival: str, most: float, results: Results, corpus: str, ours: str) -> Verdict:
    ratio = reference_bytes(results, f"{corpus}.{ours}") / reference_bytes(results, f"{corpus}.{rival}")
    return _checked(
        f"{ratio:.2f} ×", ratio <= most, results.samples(f"{corpus}.{ours}", "references", "first")
    )


def _memory(results: Results, corpus: str, ours: str) -> Verdict:
    ratio = (
        results.get(f"{corpus}.{ours}", "memory")["rss"] / results.get(f"{corpus}.serena", "memory")["rss"]
    )
    return Verdict(f"{ratio:.2f} ×", ratio <= 0.5)


def _clients(results: Results, corpus: str, ours: str) -> Verdict:
    clients, later = (results.get(f"{corpus}.clients", key) for key in ("clients", "warm"))
    cold, second, warm = clients[0]["ms"], clients[1]["ms"], median(later)
    shared = all(client["servers"] == clients[0]["servers"] for client in clients)
    text = (
        f"{'one set' if shared else 'several sets'}; second client {figure(second)} ms "
        f"(cold {figure(cold)}, warm {figure(warm)})"
    )
    return _checked(text, shared and second < math.sqrt(cold * warm), clients)


def own_time(results: Results, corpus: str, question: str, mode: str) -> float:
    return median(results.samples(f"scale.{corpus}", question, mode), "own_ms")


def _scale_time(results: Results) -> Verdict:
    ratios = {
        q: own_time(results, "large", q, "first") / own_time(results, "django", q, "first") for q in QUESTIONS
    }
    worst = max(ratios, key=ratios.__getitem__)
    samples = [one for series in results.get("scale.large", "samples").values() for one in series]
    return _checked(f"worst {ratios[worst]:.2f} × ({worst})", ratios[worst] <= 2, samples)


def _scale_memory(results: Results) -> Verdict:
    peak = results.get("scale.large", "memory")["bridge_peak"]
    return Verdict(f"{peak:.0f} MB at the peak", peak < 300)


def _soak_answers(results: Results) -> Verdict:
    calls, wrong, incomplete = (results.get("soak", key) for key in ("calls", "wrong", "incomplete"))
    text = f"{wrong} wrong and {incomplete} not complete, of {calls:,}"
    return Verdict(text, calls >= soak.CALLS and not wrong and not incomplete)


def fifths(results: Results, field: str) -> list[float]:
    readings = results.get("soak", "readings")
    size = len(readings)
    return [median(readings[size * part // 5 : size * (part + 1) // 5], field) for part in range(5)]


def _soak_level(results: Results) -> Verdict:
    growth = {
        field: fifths(results, field)[4] / fifths(results, field)[2] for field in ("rss", "daemon", "files")
    }
    text = "memory {rss:.2f} ×, the daemon's {daemon:.2f} ×, files {files:.2f} ×".format(**growth)
    return Verdict(text, max(growth.values()) <= _LEVEL)


Judge = Callable[[Results, str, str], Verdict]
# What is measured, the target, its judge, and whether the peers' server has a figure too.
_PER_CORPUS: tuple[tuple[str, str, Judge, bool], ...] = (
    (
        "Warm definition, hover, outline, references (`audit=off`)",
        "at most 1.2 × the bare server + 5 ms",
        _overhead,
        True,
    ),
    (
        "Warm references, audited",
        "10 × faster than Serena",
        partial(_faster, "references", "first", "serena", 10),
        True,
    ),
    (
        "Warm references, audited",
        "faster than `git grep -nw`",
        partial(_faster, "references", "first", "git-grep", 1),
        True,
    ),
    (
        "Diagnostics after an edit",
        "5 × faster than Serena",
        partial(_faster, "diagnostics", "edited", "serena", 5),
        True,
    ),
    ("Launch to complete references", "3 × faster than the fastest complete peer", _start, True),
    ("A warm command, whole process", "at most 4 × `python -c pass`", _command, False),
    ("Bytes of references", "at most 0.5 × Serena's", partial(_bytes, "serena", 0.5), True),
    ("Bytes of references", "at most 1.25 × grep's", partial(_bytes, "git-grep", 1.25), True),
    ("Memory of the process tree", "at most 0.5 × Serena's", _memory, True),
    ("Five clients", "one set of servers; the second client is warm", _clients, False),
)
_ONCE: tuple[tuple[str, str, Callable[[Results], Verdict]], ...] = (
    ("2 million lines: own time per warm call", "at most 2 × that on Django", _scale_time),
    ("2 million lines: own memory", "under 300 MB", _scale_memory),
    ("5,000 calls from 16 clients, with edits", "no wrong answer", _soak_answers),
    (
        "5,000 calls: last fifth against the middle",
        f"memory and open files level off ({_LEVEL} ×)",
        _soak_level,
    ),
)


def _tried(judge: Callable[[], Verdict]) -> Verdict | None:
    try:
        return judge()
    except Missing:
        return None


def _outcome(verdicts: list[Verdict | None]) -> str:
    if any(verdict and not verdict.met for verdict in verdicts):
        return "**missed**"
    return "met" if all(verdicts) else "not measured"


def rows(results: Results, ours: str) -> Iterator[list[str]]:
    """The targets as they stand for one of Truename's two set-ups."""
    for what, target, judge, on_both in _PER_CORPUS:
        if on_both or ours == "truename":
            verdicts = [_tried(partial(judge, results, corpus, ours)) for corpus in TITLES]
            yield [
                what,
                target,
                *(verdict.text if verdict else "" for verdict in verdicts),
                _outcome(verdicts),
            ]
    if ours == "truename":
        for what, target, single in _ONCE:
            verdict = _tried(partial(single, results))
            yield [what, target, verdict.text if verdict else "", "", _outcome([verdict])]
