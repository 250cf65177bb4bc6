"""Stored results, and the few figures that the page draws from them."""

from __future__ import annotations

import json
import statistics
from pathlib import Path
from typing import Any

FORMAT = 1
TITLES = {"django": "Django", "rxjs": "rxjs"}
MODES = ("repeated", "first", "edited")
PEERS = ("serena", "agent-lsp", "cclsp")
# The server that Truename chooses, that of the peers, and the bare one with which the first is compared.
_SERVERS = {"django": ("ty", "pyright", "ty"), "rxjs": ("tsserver", "tls", "TypeScript 7")}
_LABELS = {
    "truename": "Truename on {0}",
    "truename-unaudited": "Truename on {0}, `audit=off`",
    "server": "bare {2}",
    "truename-peer-server": "Truename on {1}",
    "truename-peer-server-unaudited": "Truename on {1}, `audit=off`",
    "peer-server": "bare {1}",
    "serena": "Serena",
    "rg": "`rg -nw`",
    "git-grep": "`git grep -nw`",
}
Json = dict[str, Any]


class Missing(LookupError):
    """That was not measured."""


def label(corpus: str, contestant: str) -> str:
    return _LABELS.get(contestant, contestant).format(*_SERVERS[corpus])


def figure(value: float) -> str:
    """Two digits at least, which is more than a timing can be trusted to."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.995 else f"{value:.2f}"


def median(samples: list[Json], field: str = "ms") -> float:
    if not samples:
        raise Missing
    return float(statistics.median(sample[field] for sample in samples))


def all_right(samples: list[Json]) -> bool:
    return all(sample["right"] for sample in samples)


class Results:
    def __init__(self, folder: Path) -> None:
        stored = {path.stem: json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))}
        self.stored: dict[str, Json] = {
            name: one for name, one in stored.items() if one.get("format") == FORMAT
        }

    def get(self, name: str, key: str) -> Any:
        try:
            return self.stored[name][key]
        except KeyError:
            raise Missing from None

    def samples(self, name: str, question: str, *modes: str) -> list[Json]:
        found = [sample for sample in self.get(name, "samples").get(question, ()) if sample["mode"] in modes]
        if not found:
            raise Missing
        return found

    def ms(self, name: str, question: str, mode: str) -> float:
        return median(self.samples(name, question, mode))
