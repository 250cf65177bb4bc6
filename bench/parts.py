"""The parts of the benchmark. Each gives named results, which are kept apart so that one can be run again."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from bench import soak, tree
from bench.bare import Search, Server
from bench.contestant import Contestant
from bench.corpus import Corpus
from bench.ours import Command, Truename
from bench.peers import AgentLsp, Cclsp, Serena
from bench.prepare import Work
from bench.session import Question, Result, Session

CORPORA = ("django", "rxjs")
CLIENTS = 5
_BASELINE_RUNS = 21
CONTESTANTS: dict[str, Callable[[Work, Corpus], Contestant]] = {
    "truename": Truename,
    "truename-unaudited": partial(Truename, audit=False),
    "server": Server,
    "truename-peer-server": partial(Truename, peer_server=True),
    "truename-peer-server-unaudited": partial(Truename, peer_server=True, audit=False),
    "peer-server": partial(Server, peer_server=True),
    "serena": Serena,
    "agent-lsp": AgentLsp,
    "cclsp": Cclsp,
    "rg": lambda work, corpus: Search(work, corpus, "rg", "-nw"),
    "git-grep": lambda work, corpus: Search(work, corpus, "git", "grep", "-nw"),
}
Results = Iterator[tuple[str, Result]]


@dataclass(frozen=True)
class Choice:
    corpora: tuple[str, ...]
    contestants: tuple[str, ...]
    starts: int


def questions(work: Work, choice: Choice) -> Results:
    for corpus in (Corpus(work, name) for name in choice.corpora):
        for name in choice.contestants:
            session = Session(CONTESTANTS[name](work, corpus))
            result = session.run(1 if name.endswith("unaudited") else choice.starts)
            session.save(name)
            yield f"{corpus.name}.{name}", result


def command(work: Work, choice: Choice) -> Results:
    for corpus in (Corpus(work, name) for name in choice.corpora):
        contestant = Command(work, corpus)
        session = Session(contestant)
        result = session.run(1)
        session.save("command")
        bare = partial(contestant.run, work.own("python"), "-c", "pass")
        # Each after a rest, like the commands that it is compared with.
        nothing = Question("first", "pass", bare, lambda printed: not printed)
        result["samples"]["python"] = [session.sample(nothing) for _ in range(_BASELINE_RUNS)]
        yield f"{corpus.name}.command", result


def clients(work: Work, choice: Choice) -> Results:
    for corpus in (Corpus(work, name) for name in choice.corpora):
        yield f"{corpus.name}.clients", _clients(Truename(work, corpus))


def _clients(contestant: Truename) -> Result:
    """Each client's first question is about a name that none has asked about."""
    session = Session(contestant)
    names = [session.subject.main, *session.subject.references.split()]

    def ask(name: str) -> Result:
        function = session.corpus.function(name)
        about = partial(contestant.references, function)
        return session.sample(Question("first", name, about, partial(session.lists, function)))

    joined = []
    with contestant.stage():
        for name in names[:CLIENTS]:
            began = time.perf_counter()
            contestant.start()
            launch_ms = (time.perf_counter() - began) * 1000
            answer = ask(name)
            servers = sorted(process.pid for process in tree.split()[1])
            joined.append(answer | {"launch_ms": launch_ms, "servers": servers, "memory": tree.footprint()})
        return {"clients": joined, "warm": [ask(name) for name in names[CLIENTS:]]}


def large(work: Work, choice: Choice) -> Results:
    """Django's questions on Django alone, and on Django among other packages."""
    for name in ("django", "large"):
        yield f"scale.{name}", _scaled(Truename(work, Corpus(work, name)))


def _scaled(contestant: Truename) -> Result:
    session = Session(contestant)
    wide: list[Result] = []
    peaks: list[float] = []

    def ask_widely() -> None:
        """Questions that range over the whole tree, for the sake of the memory."""
        peaks.append(tree.footprint()["bridge_peak"])
        for tool, arguments, expected in (
            ("find_references", {"symbol_name": "QuerySet.filter"}, "possible"),
            ("workspace_symbols", {"query": "BasePasswordHasher"}, "django/contrib/auth/hashers.py"),
            ("code_map", {}, "django"),
        ):
            ask = partial(contestant.mcp.call, tool, **arguments)
            wide.append(session.sample(Question("wide", tool, ask, partial(_holds, expected))))
            peaks.append(tree.footprint()["bridge_peak"])

    result = session.run(1, ask_widely)
    session.save("scale")
    return result | {"wide": wide, "peaks": peaks, "size": contestant.corpus.size()}


def _holds(expected: str, answer: str) -> bool:
    return expected in answer and not answer.startswith("PARTIAL")


def endurance(work: Work, choice: Choice) -> Results:
    result = soak.run(Truename(work, Corpus(work, "django")))
    (work.top / "answers").mkdir(exist_ok=True)
    (work.top / "answers/soak.json").write_text(json.dumps(result.pop("faults"), indent=1))
    yield "soak", result


PARTS: dict[str, Callable[[Work, Choice], Results]] = {
    "questions": questions,
    "command": command,
    "clients": clients,
    "large": large,
    "soak": endurance,
}
