"""A server that misbehaves costs one clear answer, and never gives a wrong one."""

import asyncio
import json
import os
import subprocess

import pytest
from servers.helpers import eventually, explained, is_running, scripted, within

from support import TRUENAME, codes, lines
from truename.languages import catalog
from truename.workspace.servers.session import Spot

FILES = {"a.fake": "def greet\nslow other\n", "b.fake": "greet\n", "c.fake": "x\ngreet BAD\n"}
GREET = {"file_path": "a.fake", "line": 1, "character": 5}
pytestmark = pytest.mark.usefixtures("impatient")


async def serve(project, *faults, config=""):
    project.write(FILES).configure(config + "\n" + scripted("fake", *faults))
    return await project.open()


def said(answer):
    return " ".join(note.message for note in answer.notes)


async def state(workspace):
    return (await workspace.lsp_status()).results[0].fields


@pytest.mark.parametrize("fault", ["noise", "flood", "odd", "drop=2"])
async def test_what_can_be_lived_with_does_not_show(project, fault):
    answer = await (await serve(project, fault)).hover(**GREET)
    assert (answer.status, answer.results[0].text) == ("complete", "greet")


async def test_every_request_from_the_server_is_answered(project, engine):
    project.write(FILES).configure(scripted("fake", "pester") + "settings.a.b = 1")

    async def hover(call):
        return await (await call.server("a.fake")).requests.at(
            "textDocument/hover", call.document("a.fake"), 4
        )

    reply, _ = await within(engine, hover)
    assert json.loads(reply["contents"]) == [[1, None, {"a": {"b": 1}}], None, None, None, False, -32601]


@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [
        ("die", "crashed", "exited with code 7. Its last words: panic: out of cheese"),
        ("die=midway", "crashed", "out of cheese"),
        ('reply={"id":ID,"error":{"code":-32603,"message":"boom"}}', "server_error", "boom"),
        ('reply={"id":ID,"error":"boom"}', "server_error", "boom"),
        ('reply={"id":ID}', "server_error", "no result"),
        ("reply={oops", "crashed", "no JSON object"),
        ("reply=" + "[" * 5000, "crashed", "no JSON object"),
        ("raw=Content-Length: 99999999999\r\n\r\n", "crashed", "the limit is 256 MB"),
        ("drop=100000", "timeout", "requestTimeoutMs"),
    ],
    ids=lambda value: value[:24],
)
async def test_a_failure_is_partial_and_says_why(project, fault, code, words):
    workspace = await serve(project, fault, config="request_timeout_ms = 1500")
    answer = await workspace.hover(**GREET)
    assert answer.status != "complete"
    assert code in codes(answer) and words in said(answer), explained(answer)


@pytest.mark.parametrize("reply", ['"text"', "[1]", '[{"uri": 3}]', '[{"uri": "file:///x", "range": 1}]'])
async def test_locations_off_the_protocol_are_no_empty_list(project, reply):
    workspace = await serve(
        project, "references=" + reply.replace("/x", f"{project.root.as_uri()[7:]}/b.fake")
    )
    answer = await workspace.find_references(**GREET)
    assert answer.status != "complete" and "server_error" in codes(answer), explained(answer)


async def test_odd_locations_are_kept_and_held_to_the_text(project, engine):
    span = {"start": {"line": 0, "character": -1}, "end": {"line": 2**32 - 1, "character": 0}}
    reply = [{"uri": uri, "range": span} for uri in ("jar:/x.jar!/a", (project.root / "b.fake").as_uri())]
    project.write(FILES).configure(scripted("fake", "references=" + json.dumps(reply)))

    async def find(call):
        return await (await call.server("a.fake")).look_up("references", call.document("a.fake"), 4)

    assert (await within(engine, find))[0] == [Spot("jar:/x.jar!/a", -1, -1), Spot("b.fake", 0, 6)]


async def test_one_crash_is_not_seen(project, tmp_path):
    workspace = await serve(project, "die", f"once={tmp_path}/once")
    assert (await workspace.hover(**GREET)).status == "complete"
    assert "out of cheese" in (await state(workspace))["last_error"]


async def test_crashes_back_off_end_in_crashed_and_recover(project, engine):
    project.write(FILES).configure(scripted("fake", "die"))

    async def hover(call):
        return await (await call.server("a.fake")).requests.at(
            "textDocument/hover", call.document("a.fake"), 4
        )

    async def define(call):
        return await (await call.server("a.fake")).look_up("definition", call.document("a.fake"), 4)

    async def look(call):
        (slot,) = call.pool.supervisors.values()
        return slot, call.pool.capacity.counts.starts

    starts = []
    for _ in range(3):
        _, answer = await within(engine, hover)
        (slot, started), _ = await within(engine, look)
        starts.append(started)
    assert starts == [2, 3, 3]
    assert slot.crashed(2) and "out of cheese" in said(answer) and "3 times in a row" in said(answer)
    pauses = []
    for slot.failures in range(1, 9):
        pauses.append(slot.back_off(2))
    assert pauses[0] == 0
    assert [round(pause - pauses[-1] + 30) for pause in pauses[3:]] == [4, 8, 16, 30, 30]
    slot.failures = 3
    await eventually(lambda: not slot.back_off(2))
    assert len((await within(engine, define))[0]) == 1
    assert not slot.crashed(2)


async def test_status_shows_crashed_and_restart_clears_it(project):
    workspace = await serve(project, "die", config="max_restart_attempts = 0")
    await workspace.hover(**GREET)
    fields = await state(workspace)
    assert fields["state"] == "CRASHED" and "out of cheese" in fields["last_error"]
    await workspace.lsp_status(restart="fake")
    assert (await state(workspace))["state"] == "AVAILABLE"
    assert lines((await workspace.go_to_definition(**GREET)).results) == project.sites("a.fake", "def greet")


@pytest.mark.parametrize("fault", ["hang", "deaf"])
async def test_a_hung_server_is_replaced(project, tmp_path, fault):
    workspace = await serve(project, fault, f"once={tmp_path}/once", config="request_timeout_ms = 1000")
    if fault == "deaf":
        project.write({"a.fake": FILES["a.fake"] + ("#" * 99 + "\n") * 50_000})
    assert "timeout" in codes(await workspace.hover(**GREET))
    project.write(FILES)
    assert (await workspace.hover(**GREET)).status == "complete"


async def test_a_time_out_and_a_cancellation_reach_the_server_which_is_kept(project, tmp_path):
    log = tmp_path / "log"
    workspace = await serve(project, "ignore=other", f"log={log}", config="request_timeout_ms = 700")
    other = {"file_path": "a.fake", "line": 2, "character": 7}
    assert "timeout" in codes(await workspace.hover(**other))
    asked = log.read_text().count("textDocument/hover")
    task = asyncio.create_task(workspace.hover(**other))
    await eventually(lambda: log.read_text().count("textDocument/hover") > asked)
    task.cancel()
    await eventually(lambda: log.read_text().count("$/cancelRequest") == asked + 1)
    assert (await workspace.hover(**GREET)).status == "complete"
    assert (await workspace.lsp_status()).details["pool"]["starts"] == 1


async def test_a_gap_between_two_phases_is_not_ready(project):
    answer = await (await serve(project, "phases")).find_references(**GREET)
    assert (answer.status, lines(answer.results)) == (
        "complete",
        [
            project.site("a.fake", "def greet"),
            project.site("b.fake", "greet"),
            project.site("c.fake", "greet BAD"),
        ],
    )


async def test_endless_indexing_is_partial_with_progress(project, monkeypatch):
    monkeypatch.setattr("truename.lsp.readiness._QUIET_AT_START", 1)
    project.write(FILES).configure("call_timeout_ms = 2500\n" + scripted("fake", "indexing"))
    heard = []
    workspace = await project.open(progress=lambda *news: heard.append(news))
    answer = await workspace.find_references(**GREET)
    assert answer.status != "complete" and "indexing" in codes(answer)
    assert any("Indexing" in message and fraction == 0.4 for message, fraction in heard)


async def test_a_slow_start_goes_on_after_the_call(project):
    workspace = await serve(project, "boot=1.5", config="call_timeout_ms = 1000")
    assert "indexing" in codes(await workspace.hover(**GREET))
    statuses = [(await workspace.hover(**GREET)).status for _ in range(6)]
    assert statuses[-1] == "complete"
    assert (await workspace.lsp_status()).details["pool"]["starts"] == 1


async def test_a_handshake_that_never_ends_leaves_no_process(project, tmp_path):
    workspace = await serve(
        project, "boot=600", f"pids={tmp_path}/pids", config="server_startup_timeout_ms = 1500"
    )
    assert "serverStartupTimeoutMs" in said(await workspace.hover(**GREET))
    await eventually(lambda: not any(is_running(int(pid)) for pid in (tmp_path / "pids").read_text().split()))


@pytest.mark.parametrize("way", ["pull", "push", "staged=3"])
async def test_diagnostics_are_awaited_in_each_way(project, way):
    answer = await (await serve(project, way)).get_diagnostics(file_path="c.fake")
    assert (answer.status, lines(answer.results), answer.results[0].severity) == (
        "complete",
        project.sites("c.fake", "greet BAD"),
        "error",
    )


@pytest.mark.parametrize("way", ["push", "debounced"])
async def test_the_push_that_answers_a_close_is_not_the_next_texts(project, engine, monkeypatch, way):
    like_jdtls = catalog.Server(name="fake", programs=(), sync="reopen", follow_up_ms=0)
    monkeypatch.setattr(catalog, "_recognised", lambda _: like_jdtls)
    project.write(FILES).configure(scripted("fake", way))

    async def check(call):
        session = await call.server("b.fake")
        await session.diagnostics(["b.fake"])
        async with session.overlay({"b.fake": "BAD\n"}) as trial:
            return await trial.diagnostics(["b.fake"])

    report, _ = await within(engine, check)
    assert [item["message"] for item in report.found["b.fake"]] == ["bad"]


async def test_silence_is_not_clean(project):
    workspace = await serve(project, config="request_timeout_ms = 500")
    answer = await workspace.get_diagnostics(file_path="c.fake")
    assert (answer.status, answer.files["pending"], answer.files.get("clean", 0)) == ("partial", 1, 0)


async def test_a_long_check_goes_on_where_it_stopped(project, engine, tmp_path):
    paths = [f"{number}.fake" for number in range(100)]
    project.write(dict.fromkeys(paths, "BAD\n"))
    project.configure("call_timeout_ms = 1000\n" + scripted("fake", "pull=0.02", f"log={tmp_path}/log"))

    async def check(call):
        return await (await call.server(paths[0])).diagnostics(paths)

    done = []
    while 100 not in done and len(done) < 30:
        if report := (await within(engine, check))[0]:
            assert sorted([*report.found, *report.pending]) == sorted(paths)
            done.append(len(report.found))
    assert done[0] < 100 and done[-1] == 100 and done == sorted(done)
    log = (tmp_path / "log").read_text()
    assert log.count("didOpen") - log.count("didClose") < 60


async def test_closing_ends_a_stubborn_server_and_its_child(project, tmp_path):
    workspace = await serve(project, "stubborn", f"pids={tmp_path}/pids")
    await workspace.hover(**GREET)
    pids = list(map(int, (tmp_path / "pids").read_text().split()))
    assert all(map(is_running, pids))
    await workspace.close()
    await eventually(lambda: not any(map(is_running, pids)))


@pytest.mark.parametrize("fault", ["boot=600", "hang"])
async def test_no_process_outlives_an_owner_that_was_killed(project, tmp_path, fault):
    project.write(FILES).configure(scripted("fake", fault, "stubborn", f"pids={tmp_path}/pids"))
    with subprocess.Popen(
        [*TRUENAME, "hover", f"{project.site('a.fake', 'def greet')}:5"], cwd=project.root, env=os.environ
    ) as owner:
        await eventually((tmp_path / "pids").exists, 60)
        owner.kill()
    await eventually(lambda: not any(is_running(int(pid)) for pid in (tmp_path / "pids").read_text().split()))


async def test_a_crash_during_a_trial_is_not_seen(project, tmp_path):
    workspace = await serve(project, "pull", f"allergic={tmp_path}/died")
    answer = await workspace.check_edit([{"file_path": "b.fake", "content": "tried BAD\n"}])
    assert (answer.status, lines(answer.results)) == ("complete", project.sites("b.fake", "greet")), (
        explained(answer)
    )
    assert (tmp_path / "died").exists()
