"""The pool's bounds, the barrier between calls, and overlays."""

import asyncio
import os
import signal
import sysconfig

import psutil
import pytest
from servers.cases import PYTHON, TYPESCRIPT
from servers.helpers import eventually, explained, require, scripted, within

from support import codes, lines, site_in
from truename.errors import Stale, Unavailable
from truename.lsp import LspClient, Signals

pytestmark = pytest.mark.usefixtures("impatient")


def hover(path, offset=0):
    async def ask(call):
        return await (await call.server(path)).requests.at("textDocument/hover", call.document(path), offset)

    return ask


async def running(engine):
    async def look(call):
        return {
            slot.language.id for slot in call.pool.supervisors.values() if slot.mirror
        }, call.pool.capacity.counts

    return (await within(engine, look))[0]


async def test_the_longest_idle_is_evicted(project, engine):
    project.write({f"x.{name}": "word" for name in ("aa", "bb", "cc")})
    project.configure("max_servers = 2\n" + "".join(map(scripted, ("aa", "bb", "cc"))))
    for name in ("aa", "bb", "aa", "cc"):
        assert (await within(engine, hover(f"x.{name}")))[0] == {"contents": "word"}
    languages, counts = await running(engine)
    assert (languages, counts.starts, counts.reuses, counts.evictions) == ({"aa", "cc"}, 3, 1, 1)


async def test_a_busy_server_is_waited_for(project, engine, tmp_path):
    log = tmp_path / "log"
    project.write({"x.aa": "slow", "x.bb": "word"})
    project.configure("max_servers = 1\n" + scripted("aa", "slow=1", f"log={log}") + scripted("bb"))
    slow = asyncio.create_task(within(engine, hover("x.aa")))
    await eventually(lambda: log.exists() and "textDocument/hover" in log.read_text())
    assert (await within(engine, hover("x.bb")))[0] == {"contents": "word"}
    assert (await slow)[0] == {"contents": "slow"}
    languages, counts = await running(engine)
    assert (languages, counts.starts, counts.capacity_hits) == ({"bb"}, 2, 1)


async def test_more_languages_at_once_than_the_pool_holds(project, engine):
    names = ("aa", "bb", "cc", "dd")
    project.write({f"x.{name}": name for name in names})
    project.configure("max_servers = 1\n" + "".join(map(scripted, names)))
    replies = await asyncio.gather(*(within(engine, hover(f"x.{name}")) for name in names))
    assert [reply["contents"] for reply, _ in replies] == list(names)
    assert (await running(engine))[1].starts == 4


@pytest.mark.parametrize(("changed", "overtaken"), [("first.py", True), ("notes.txt", False)])
async def test_a_call_that_was_overtaken_starts_again(project, engine, changed, overtaken):
    project.write(PYTHON.files())
    attempts = []

    async def early(call):
        session, document = await call.server("library.py"), call.document("library.py")
        if not attempts:
            project.write({changed: "x = 1\n"})
            await within(engine, hover("library.py", 4))
        try:
            await session.hover(document, 4)
            attempts.append("answered")
        except Stale:
            attempts.append("stale")
            raise

    await within(engine, early)
    assert attempts == ["stale"] * overtaken + ["answered"]


async def test_no_other_call_sees_an_overlay_even_a_cancelled_one(project, engine):
    project.write(PYTHON.files())
    laid = asyncio.Event()

    async def check(call):
        return (await (await call.server("first.py")).diagnostics(["first.py"])).found

    async def trial(call):
        async with (await call.server("library.py")).overlay({"library.py": "", "new.py": "x"}) as session:
            assert session.unfaithful == ["new.py"]
            assert (await session.diagnostics(["first.py"])).found["first.py"]
            laid.set()
            await asyncio.Event().wait()

    trying = asyncio.create_task(within(engine, trial))
    await asyncio.wait([trying, asyncio.create_task(laid.wait())], return_when="FIRST_COMPLETED")
    assert laid.is_set(), trying.exception()
    checking = asyncio.create_task(within(engine, check))
    assert not (await asyncio.wait([checking], timeout=0.3))[0]
    trying.cancel()
    assert (await checking)[0] == {"first.py": []}


async def test_only_listed_commands_are_run(project, engine):
    project.write(PYTHON.files())

    async def run(call):
        with pytest.raises(Unavailable, match="never run"):
            await (await call.server("first.py")).execute({"command": "ty.printDebugInformation"})
        return True

    assert (await within(engine, run))[0]


async def test_files_that_are_not_utf8_are_opened_for_the_server(project):
    caller = "# é\nimport library\nlibrary.greet(1)\n"
    project.write({"library.py": PYTHON.library[1], "wide.py": caller.encode("utf-16")})
    workspace = await project.open()
    await workspace.find_references(symbol_name="greet")
    project.write({"latin.py": b"# coding: latin-1\n" + caller.encode("latin-1")})
    answer = await workspace.find_references(symbol_name="greet", audit="off")
    assert lines(answer.results) == [
        site_in("latin.py", "# coding\n" + caller, "greet"),
        project.site("library.py", "greet(times: int) -> int:"),
        site_in("wide.py", caller, "greet"),
    ]


async def test_a_large_change_reloads_the_server(project):
    workspace = await project.write(PYTHON.files()).open()
    await workspace.find_references(symbol_name="greet")
    project.write({f"many/m{number}.py": "import library\nlibrary.greet(1)\n" for number in range(1100)})
    answer = await workspace.find_references(symbol_name="greet", audit="off")
    assert answer.total == 1104
    assert (await workspace.lsp_status()).details["pool"]["starts"] == 2


@pytest.mark.parametrize("server", ["typescript-language-server", "vtsls"])
async def test_a_dead_inner_process_is_a_crash(project, server):
    require(server, project.root)
    project.write(TYPESCRIPT.files()).configure(f'[servers.typescript]\ncommand = "{server}"')
    workspace = await project.open()
    await workspace.hover(symbol_name="greet")
    wrapper = psutil.Process((await workspace.lsp_status()).results[0].fields["pid"])
    (inner,) = wrapper.children()
    os.kill(inner.pid, signal.SIGKILL)
    answer = await workspace.find_references(symbol_name="greet", audit="off")
    assert (answer.total, "crashed" in codes(answer)) == (4, False), explained(answer)


async def test_the_low_level_client_speaks_to_any_command(project):
    project.write(PYTHON.files())
    command = [os.path.join(sysconfig.get_path("scripts"), "ty"), "server"]
    async with LspClient(command, project.root, signals=Signals(blocks=True)) as client:
        await client.ready()
        params = {"textDocument": client.open("library.py", "python")}
        symbols = await client.request("textDocument/documentSymbol", params)
        assert [symbol["name"] for symbol in symbols] == ["greet", "Shape", "Square"]
    assert not psutil.pid_exists(client.pid)
