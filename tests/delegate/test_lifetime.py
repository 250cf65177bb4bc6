"""A task's processes end with it, and its record outlives them."""

import asyncio
import json
import os
import subprocess
import time

import psutil
import pytest

from support import TRUENAME
from truename.delegate import records, tasks
from truename.frontends import agent
from truename.system import processes

linux = pytest.mark.skipif(processes.PLATFORM != "linux", reason="only Linux hands orphans to the runner")


def runner_of(agy):
    return psutil.Process(json.loads((agy.folder / "pids.json").read_text())[0]).parent()


async def appears(file):
    async with asyncio.timeout(60):
        while not file.exists():
            await asyncio.sleep(0.02)


async def ended():
    (task_id,) = records.ids()
    return await tasks.follow(task_id, time.monotonic() + 60, lambda *_: None)


@linux
async def test_no_process_outlives_its_task(shop, agy, connect):
    async with connect("--write") as caller:
        agy.plan(["say", "So far."], ["spawn"], ["hang"])
        late = await caller.ask(timeout=3)
        assert (late["status"], late["response"]) == ("timed_out", "So far.")
        assert agy.survivors() == []

        agy.plan(["write", "notes.txt", "begun"], ["spawn"], ["wait", "for ever"])
        task_id = (await caller.ask(background=True))["task_id"]
        await caller.until(task_id, "[waiting]")
        assert len(agy.survivors()) == 4
        cancelled = await caller.record("task-cancel", task_id=task_id)
        assert cancelled["status"] == "cancelled"
        assert cancelled["verification"]["changed_files"] == [{"path": "notes.txt", "change": "created"}]
        assert agy.survivors() == []
        assert (await caller.text("task-cancel", task_id=task_id))[1] is False
        assert (await caller.refusal("task-status", task_id=task_id)).startswith("cancelled")

        agy.answer("Done.", ["spawn"])
        assert (await caller.ask())["status"] == "succeeded"
        assert agy.survivors() == []


async def test_an_agy_that_reads_nothing_still_times_out(shop, agy, connect):
    agy.plan(deaf=True)
    async with connect() as caller:
        assert (await caller.ask("word " * 28_000, timeout=1))["status"] == "timed_out"


async def test_a_background_task_outlives_its_server_and_holds_the_checkout(shop, agy, over_stdio):
    agy.answer("Done later.", ["say", "Thinking it over.\n"], ["wait", "go"], ["write", "late.txt", "x"])
    async with over_stdio("--write") as first:
        started = await first.ask(background=True)
        assert started["status"] == "running"
        await first.until(started["task_id"], "[waiting]")
    async with over_stdio("--write") as second:
        going = await second.record("task-status", task_id=started["task_id"])
        assert going["status"] == "running"
        assert "Thinking it over." in going["log_tail"]

        agy.answer("Read it.")
        busy = await second.ask(background=True)
        assert (busy["status"], busy["error"]["code"]) == ("busy", "busy")
        assert started["task_id"] in busy["error"]["message"]
        assert (await second.ask(read_only=True))["status"] == "succeeded"

        agy.release("go")
        done = await second.record("task-status", task_id=started["task_id"], wait=True)
        assert (done["status"], done["response"]) == ("succeeded", "Done later.")
        assert done["verification"]["changed_files"] == [{"path": "late.txt", "change": "created"}]
        assert (await second.ask())["status"] == "succeeded"
        listing, _ = await second.text("task-status")
        assert listing.startswith("4 tasks")
        assert started["task_id"] in listing


async def test_a_long_call_returns_running_and_reports_progress(shop, agy, connect, monkeypatch):
    monkeypatch.setattr(agent, "_WAIT_SECONDS", 0.1)
    # However long a slow machine takes to begin the task.
    monkeypatch.setattr(agent, "_GRACE_SECONDS", 120)
    monkeypatch.setattr(tasks, "_HEARTBEAT_SECONDS", 0.3)
    agy.answer("Done.", ["wait", "go"])
    heard = []

    async def progress(done, total, message):
        heard.append(message)
        if "still running" in message and "step 1: waiting" in message:
            agy.release("go")

    async with connect() as caller:
        started = await caller.ask()
        assert started["status"] == "running"
        monkeypatch.setattr(agent, "_WAIT_SECONDS", 45)
        arguments = {"task_id": started["task_id"], "wait": 45}
        result = await caller.session.call_tool("task-status", arguments, progress_callback=progress)
    assert result.content[0].text.startswith("succeeded")
    assert f"task {started['task_id']}: step 1: waiting" in heard


@linux
async def test_cancelling_the_call_cancels_its_task(shop, agy, over_stdio):
    agy.plan(["spawn"], ["wait", "for ever"])
    async with over_stdio() as caller:
        call = asyncio.create_task(caller.ask())
        await appears(agy.folder / "pids.json")
        call.cancel()
        assert (await ended()).status == "cancelled"
    assert agy.survivors() == []


@linux
async def test_killing_the_command_cancels_its_task(shop, agy):
    agy.plan(["spawn"], ["wait", "for ever"])
    with subprocess.Popen([*TRUENAME, "agent", "ask", "Do it."], cwd=shop.root) as command:
        await appears(agy.folder / "pids.json")
        command.kill()
    assert (await ended()).status == "cancelled"
    assert agy.survivors() == []


@linux
async def test_a_killed_runner_is_not_reported_as_running(shop, agy, connect):
    agy.plan(["spawn"], ["wait", "for ever"])
    async with connect("--write") as caller:
        task_id = (await caller.ask(background=True))["task_id"]
        await caller.until(task_id, "[waiting]")
        runner_of(agy).kill()
        found = await caller.record("task-status", task_id=task_id, wait=30)
        assert (found["status"], found["error"]["code"]) == ("failed", "interrupted")
        assert found["verification"]["status"] == "unavailable"
        assert found["conversation_id"]
        assert agy.survivors() == []
        agy.answer("Done.")
        assert (await caller.ask())["status"] == "succeeded"


@pytest.mark.parametrize("prefix", [[], ["env", "-u", "TRUENAME_AGENT_TASK"]], ids=["marker", "ancestry"])
@linux
async def test_a_task_cannot_delegate(shop, agy, connect, prefix):
    agy.plan(["run", *prefix, *TRUENAME, "agent", "ask", "Again."], ["result"])
    async with connect("--write") as caller:
        response = (await caller.ask())["response"]
    assert response.startswith("exit 2")
    assert "cannot delegate" in response
    assert len(agy.runs) == 1


@linux
async def test_100_mb_of_output_grows_neither_memory_nor_the_disk(shop, agy, connect):
    agy.plan(["spawn"], ["wait", "go"], ["flood", 100], ["wait", "measured"])
    async with connect() as caller:
        task_id = (await caller.ask(background=True))["task_id"]
        await caller.until(task_id, "[waiting]")
        status = f"/proc/{runner_of(agy).pid}/status"

        def peak():
            with open(status) as file:
                return next(int(line.split()[1]) * 1024 for line in file if line.startswith("VmHWM"))

        before = peak()
        agy.release("go")
        await caller.until(task_id, "[result SUCCESS]")
        assert peak() - before < 40 * 2**20
        agy.release("measured")
        done = await caller.record("task-status", task_id=task_id, wait=45)
        assert (done["status"], done["usage"]["total_tokens"]) == ("succeeded", 150)
        assert "was cut" in done["notes"][0]
        rest = await caller.record("task-status", task_id=task_id, offset=done["next_offset"])
        both = done["response"] + rest["response"]
        assert ('a "line" of é\n' * 10_000).startswith(both)
        assert len(both) > 40_000
    assert sum(file.stat().st_size for file in records.folder_of(task_id).iterdir()) < 8 * 2**20


async def test_no_secret_is_stored_and_code_is_left_alone(shop, agy, connect, monkeypatch):
    secret = "s3cr3t-value-of-the-key"
    monkeypatch.setenv("GEMINI_API_KEY", secret)
    code = "token = read_token(password=password)\n"
    agy.plan(["say", code, f"It is {secret[:9]}", f"{secret[9:]}.\n"], ["exit", 1, f"bad key {secret}"])
    async with connect() as caller:
        done = await caller.ask(f"Use {secret} " + "and more " * 20_000)
    assert done["response"] == f"{code}It is [redacted].\n"
    stored = [file.read_text() for file in records.agent_folder().rglob("*") if file.is_file()]
    assert any("It is [redacted]" in text for text in stored)
    assert not any(secret[9:] in text for text in stored)


async def test_old_tasks_are_purged_and_unknown_records_are_named(shop, connect):
    def stored(status="succeeded"):
        records.save(task := records.Task(records.new_id(), status=status))
        return task.task_id, records.folder_of(task.task_id) / "task.json"

    (old, old_file), (alive, alive_file), (newer, newer_file), (torn, torn_file) = (
        stored() for _ in range(4)
    )
    for file in (old_file, alive_file):
        os.utime(file, (0, time.time() - 15 * 86400))
    newer_file.write_text('{"format": 2}')
    torn_file.write_text('{"format": 1, "task')
    async with connect() as caller:
        with records.alive_lock(alive):
            await caller.ask()
        assert set(records.ids()) >= {alive, newer, torn}
        assert "There is no task" in await caller.refusal("task-status", task_id=old)
        assert "There is no task" in await caller.refusal("task-cancel", task_id="../..")
        assert "format 2" in await caller.refusal("task-status", task_id=newer)
        assert "damaged" in await caller.refusal("task-status", task_id=torn)
