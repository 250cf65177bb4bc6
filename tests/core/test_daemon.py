"""The shared background process."""

import asyncio
import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

import truename
from support import TRUENAME, codes, lines
from truename.link import frames
from truename.system import channel

PATIENCE = 60


@pytest.fixture(autouse=True)
def with_daemon(own_folders, shop, monkeypatch):
    monkeypatch.delenv("TRUENAME_NO_DAEMON")
    yield
    if shop.root.exists():
        shop.run("daemon", "stop")


def daemon_of(project, **options):
    return psutil.Process(project.json("daemon", "status", **options)["pid"])


def wait_gone(processes):
    _, alive = psutil.wait_procs(processes, timeout=PATIENCE)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


def test_ten_clients_at_once_share_one_daemon_and_one_server(shop):
    command = [*TRUENAME, "references", "fetch", "--json"]
    clients = [subprocess.Popen(command, cwd=shop.root, stdout=subprocess.PIPE) for _ in range(10)]
    answers = [json.loads(client.communicate()[0]) for client in clients]
    assert all(answer == answers[0] for answer in answers)
    assert (answers[0]["total"], answers[0].get("notes")) == (3, None)
    log = Path(shop.json("daemon", "status")["log"]).read_text()
    assert (log.count("daemon started"), log.count('"call"')) == (1, 10)
    assert shop.json("status")["pool"]["starts"] == 1


def test_a_warm_command_answers_as_a_cold_one(shop):
    shop.run("where", "Cart")
    for words in (
        ["references", "Cart.total"],
        ["calls", "total"],
        ["check", "--json"],
        ["show"],
        ["where", "-h"],
    ):
        warm, cold = shop.run(*words), shop.run(*words, "--no-daemon")
        assert (warm.returncode, warm.stdout, warm.stderr) == (cold.returncode, cold.stdout, cold.stderr)
    assert shop.json("daemon", "status")["calls"] >= 4


@pytest.mark.parametrize("env", [{}, {"TRUENAME_CHANNEL_PORT": "1"}], ids=["socket", "port"])
def test_stop_leaves_nothing_behind(shop, env):
    assert shop.run("references", "fetch", env=env).returncode == 0
    daemon = daemon_of(shop, env=env)
    family = [daemon, *daemon.children(recursive=True)]
    assert len(family) > 1
    shop.run("daemon", "stop", env=env)
    wait_gone(family)
    assert not shop.json("daemon", "status", env=env)["running"]


async def test_a_killed_daemon_takes_its_servers_along_and_is_replaced(shop):
    ws = await shop.open(daemon=True)
    first = await ws.find_references(symbol_name="fetch")
    daemon = daemon_of(shop)
    family = [daemon, *daemon.children(recursive=True)]
    daemon.kill()
    await asyncio.to_thread(wait_gone, family)
    assert await ws.find_references(symbol_name="fetch") == first
    assert daemon_of(shop).pid != daemon.pid


def test_it_ends_when_idle(shop):
    shop.run("references", "fetch")
    daemon = daemon_of(shop)
    family = [daemon, *daemon.children(recursive=True)]
    shop.configure("daemon_idle_ms = 50")
    shop.run("where", "Cart")
    wait_gone(family)


def test_it_ends_when_its_root_is_gone(shop):
    shop.run("where", "Cart")
    daemon = daemon_of(shop)
    shutil.rmtree(shop.root)
    wait_gone([daemon])


def test_an_upgrade_replaces_it(shop, tmp_path):
    shutil.copytree(Path(truename.__file__).parent, tmp_path / "site/truename")
    env = {"PYTHONPATH": str(tmp_path / "site")}
    shop.run("where", "Cart", env=env)
    old = daemon_of(shop, env=env)
    (tmp_path / "site/truename/version.py").write_text('__version__ = "99.0"\n')
    assert shop.json("where", "Cart", env=env).get("notes") is None
    assert shop.json("daemon", "stop", env=env)["root"]
    wait_gone([old])
    assert '"version": "99.0"' in next(Path(os.environ["TRUENAME_STATE_DIR"]).rglob("log.jsonl")).read_text()


async def test_it_follows_the_config(shop):
    ws = await shop.open(daemon=True)
    assert (await ws.find_references(symbol_name="fetch")).status == "complete"
    shop.configure('disabled = ["python"]')
    assert (await ws.find_references(symbol_name="fetch")).status == "approximate"


async def test_a_reader_stays_read_only_beside_a_writer(shop):
    reader, writer = await shop.open(daemon=True), await shop.open(daemon=True, write=True)
    before = shop.tree()
    preview = await writer.rename_symbol(symbol_name="fetch", new_name="load")
    assert (await reader.apply_edit(preview.edit_id)).error.code == "read_only"
    assert (
        await reader.rename_symbol(symbol_name="fetch", new_name="load", apply=True)
    ).error.code == "read_only"
    assert shop.tree() == before
    assert (await writer.apply_edit(preview.edit_id)).applied
    assert len(lines((await reader.find_references(symbol_name="load")).results)) == 3


async def test_where_it_cannot_start_the_client_works_alone_and_says_so(shop, monkeypatch):
    def refuse():
        raise PermissionError("the folder is not ours")

    monkeypatch.setattr(channel, "folder", refuse)
    answer = await (await shop.open(daemon=True)).find_references(symbol_name="fetch")
    assert (answer.status, answer.total, codes(answer)) == ("complete", 3, ["in_process"])


@pytest.mark.skipif(sys.platform == "win32", reason="modes are POSIX")
def test_only_its_user_can_reach_it_and_noise_does_no_harm(shop):
    shop.run("where", "Cart")
    daemon, address = daemon_of(shop), frames.address(str(shop.root))
    assert os.stat(os.path.dirname(address)).st_mode & 0o777 == 0o700
    for noise in (b"\xff" * 64, frames.frame([1]), b"\0\0\0\x02?!"):
        connection = channel.connect(address, PATIENCE)
        connection.sendall(noise)
        assert connection.recv(1) == b""
        connection.close()
    assert daemon_of(shop).pid == daemon.pid


async def test_every_kind_of_answer_survives_the_channel(shop):
    shop.replace("src/shop/api.py", "return due", "return missing")
    near, far = await shop.open(), await shop.open(daemon=True)
    for tool, arguments in (
        ("document_symbols", {"file_path": "src/shop/cart.py"}),
        ("impact", {"symbol_name": "Cart.total"}),
        ("hover", {"symbol_name": "total"}),
        ("get_diagnostics", {}),
        ("code_map", {"view": "imports"}),
        ("syntax_range", {"symbol_name": "fetch"}),
    ):
        assert await far.call(tool, **arguments) == await near.call(tool, **arguments)
    assert (await far.lsp_status(probe=True)).results[0].fields["state"] == "RUNNING"


def test_a_frozen_daemon_is_named_and_stop_ends_it(shop):
    shop.run("references", "fetch")
    daemon = daemon_of(shop)
    family = [daemon, *daemon.children(recursive=True)]
    shop.configure("call_timeout_ms = 500")
    daemon.suspend()
    answer = shop.json("references", "fetch")
    assert [note["code"] for note in answer["notes"]] == ["timeout"]
    assert "truename daemon stop" in answer["notes"][0]["message"]
    assert f"pid {daemon.pid}" in shop.run("daemon", "stop").stdout
    wait_gone(family)
    shop.configure("")
    assert shop.json("references", "fetch")["total"] == 3


def test_a_stranger_on_the_port_of_a_killed_daemon_learns_nothing(shop):
    env = {"TRUENAME_CHANNEL_PORT": "1", "API_TOKEN": "private"}
    shop.run("where", "Cart", env=env)
    killed = daemon_of(shop, env=env)
    left_behind = Path(frames.address(str(shop.root)))
    killed.kill()
    wait_gone([killed])
    heard = []

    def pose(listener):
        with contextlib.suppress(OSError):
            while connection := listener.accept()[0]:
                with connection, contextlib.suppress(OSError):
                    heard.append(connection.recv(1 << 20))
                    connection.sendall(frames.frame(("reply", ("a forged answer, long enough", False, 0))))
                    heard.append(connection.recv(1 << 20))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        # The system frees the daemon's own port only after a minute, so the file is pointed at another.
        left_behind.write_text(f"{listener.getsockname()[1]} {left_behind.read_text().split()[1]}")
        threading.Thread(target=pose, args=(listener,), daemon=True).start()
        answer = shop.json("references", "fetch", env=env)
    shop.run("daemon", "stop", env=env)
    assert (answer["total"], answer.get("notes")) == (3, None)
    assert {len(data) for data in heard} - {0} == {channel.TOKEN_BYTES}


@pytest.mark.skipif(sys.platform != "linux", reason="needs mount namespaces")
def test_a_daemon_that_cannot_write_its_state_gives_way_to_a_client_that_can(shop):
    state = os.environ["TRUENAME_STATE_DIR"]
    os.makedirs(state)
    confined = ["unshare", "--mount", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"', state]
    if subprocess.run([*confined, "true"]).returncode:
        pytest.skip("this user cannot make a read-only mount")
    for _ in range(2):
        subprocess.run([*confined, *TRUENAME, "where", "Cart"], cwd=shop.root, check=True)
    first = shop.json("daemon", "status")
    assert first["calls"] == 2
    assert shop.json("rename", "fetch", "load")["edit_id"]
    assert daemon_of(shop).pid != first["pid"]


def test_a_command_that_needs_no_daemon_leaves_none_standing_by(shop):
    assert shop.run("references", "--no-such-option").returncode == 2
    commands = (" ".join(one.info["cmdline"] or ()) for one in psutil.process_iter(["cmdline"]))
    assert [line for line in commands if "truename.frontends.daemon" in line and str(shop.root) in line] == []
