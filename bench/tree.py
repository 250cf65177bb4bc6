"""The processes that the benchmark has started. One contestant runs at a time, so they are all its own."""

from __future__ import annotations

import contextlib
import ctypes
import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

_SET_CHILD_SUBREAPER = 36
_NATIVE_SERVERS = ("ty", "tsc", "tsgo")
_DAEMON = "truename.frontends.daemon"
_IDLE_WINDOW = 0.03
_IDLE_SHARE = 0.05


def adopt_orphans() -> None:
    """A daemon that detaches itself then stays among our descendants, to be counted and ended."""
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def split() -> tuple[list[psutil.Process], list[psutil.Process]]:
    """The bridge's processes, and the language servers'."""
    bridge: list[psutil.Process] = []
    servers: list[psutil.Process] = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                program = Path(process.exe()).name
                scripted = program == "node" and not any("cclsp/dist" in word for word in process.cmdline())
                (servers if scripted or program in _NATIVE_SERVERS else bridge).append(process)
    return bridge, servers


def footprint(*, shared: bool = True) -> dict[str, float]:
    """Megabytes and counts. `pss`, slow to read, shares out the pages that `rss` counts in each process."""
    bridge, servers = split()
    sums = dict.fromkeys(("rss", "pss", "bridge", "bridge_peak", "daemon", "files"), 0.0)
    for process in (*bridge, *servers):
        with contextlib.suppress(psutil.Error, OSError, IndexError):
            memory = process.memory_info()
            sums["rss"] += memory.rss / 1e6
            sums["pss"] += process.memory_full_info().pss / 1e6 if shared else 0
            sums["files"] += process.num_fds()
            if process in bridge:
                sums["bridge"] += memory.rss / 1e6
                sums["daemon"] += memory.rss / 1e6 if _DAEMON in process.cmdline() else 0
                peak = Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
                sums["bridge_peak"] += int(peak) * 1024 / 1e6
    return sums | {"processes": len(bridge) + len(servers), "servers": len(servers)}


def processor_seconds(processes: list[psutil.Process]) -> float:
    """From each process's own clock, as the times in /proc count in steps of 10 ms."""
    total = 0.0
    for process in processes:
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock)) == 0:
            with contextlib.suppress(OSError, psutil.Error):
                helpers = process.cpu_times()
                total += time.clock_gettime(clock.value) + helpers.children_user + helpers.children_system
    return total


def settle(seconds: float) -> list[psutil.Process]:
    """Wait until all are idle, so that no call pays for the one before it. Gives the bridge's processes."""
    bridge, servers = split()
    end = time.monotonic() + seconds
    before = processor_seconds(bridge + servers)
    while time.monotonic() < end:
        time.sleep(_IDLE_WINDOW)
        after = processor_seconds(bridge + servers)
        if after - before < _IDLE_WINDOW * _IDLE_SHARE:
            break
        before = after
    return bridge


def end_all() -> None:
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with contextlib.suppress(psutil.Error):
                process.kill()
        with contextlib.suppress(ChildProcessError):
            os.wait()


def output(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> str:
    """Has no time limit, as `subprocess` keeps one by polling, which adds milliseconds."""
    done = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    return (done.stdout or done.stderr).decode()
