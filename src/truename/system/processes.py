"""Process trees on each platform: how to start one so that it can be ended whole, and dies with us."""

from __future__ import annotations

import contextlib
import errno
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import psutil

PLATFORM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")

# Reads "+GROUP" and "-GROUP" lines. Its input ends when we do, however that happens.
_GUARD = """
import os, sys
groups = set()
for line in sys.stdin:
    (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
for group in groups:
    try:
        os.killpg(group, 9)
    except OSError:
        pass
"""
_lock = threading.Lock()
_guard: subprocess.Popen[bytes] | None = None
# By process id: on Windows the handle of its job.
_adopted: dict[int, int] = {}


def own_group() -> dict[str, Any]:
    """Options for `Popen` that keep a child and its children apart from us and from our terminal."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


def start_detached(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a child that outlives us. On Windows it leaves our caller's job, if that job allows it."""
    options |= own_group()
    if sys.platform == "win32":
        leaving = {"creationflags": options["creationflags"] | subprocess.CREATE_BREAKAWAY_FROM_JOB}
        with contextlib.suppress(PermissionError):
            return subprocess.Popen(command, **(options | leaving))
    return subprocess.Popen(command, **options)


def adopt(pid: int) -> None:
    """See to it that a child started with `own_group` ends, with its children, even if we are killed."""
    global _guard
    with _lock, contextlib.suppress(OSError):
        _adopted[pid] = 0
        if sys.platform == "win32":
            _adopted[pid] = _job(pid)
            return
        if _guard is None or _guard.poll() is not None:
            command, nowhere = [sys.executable, "-I", "-S", "-c", _GUARD], subprocess.DEVNULL
            _guard = subprocess.Popen(
                command, 0, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, cwd="/", **own_group()
            )
        assert _guard.stdin
        _guard.stdin.write("".join(f"+{group}\n" for group in _adopted).encode())


def end_tree(pid: int) -> None:
    """Kill an adopted child and all that it started. Once only, as its id may then go to another."""
    global _guard
    with _lock:
        job = _adopted.pop(pid, None)
        if job is None:
            return
        if sys.platform == "win32":
            _kernel().CloseHandle(job)
            return
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        if _guard and _guard.stdin:
            with contextlib.suppress(OSError):
                _guard.stdin.write(f"-{pid}\n".encode())
            if not _adopted:
                _guard.kill()
                _guard.stdin.close()
                _guard.wait()
                _guard = None


def tree(pid: int) -> list[psutil.Process]:
    """A process and its descendants. Empty if it has gone."""
    import psutil

    try:
        top = psutil.Process(pid)
        return [top, *top.children(recursive=True)]
    except psutil.Error:
        return []


def alive(process: psutil.Process) -> bool:
    import psutil

    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def command_line(process: psutil.Process) -> str:
    import psutil

    try:
        return " ".join(process.cmdline())
    # On Windows, asking about a process that is just ending can fail with a plain `OSError`.
    except (psutil.Error, OSError):
        return ""


def usage(pid: int) -> tuple[int, float]:
    """The resident bytes and the processor seconds of a whole tree."""
    import psutil

    memory, seconds = 0, 0.0
    for process in tree(pid):
        with contextlib.suppress(psutil.Error):
            memory += process.memory_info().rss
            seconds += sum(process.cpu_times()[:4])
    return memory, seconds


def executable(folder: Path, name: str) -> str:
    """The program of this name in a folder, or "". On Windows it may be an `.exe` or npm's `.cmd`."""
    suffixes = (".exe", ".cmd", ".bat") if PLATFORM == "windows" else ("",)
    for suffix in ("",) if name.lower().endswith(suffixes) else suffixes:
        path = os.path.join(folder, name + suffix)
        if os.access(path, os.X_OK) and os.path.isfile(path):
            return path
    return ""


def on_path(name: str, env: Mapping[str, str]) -> str:
    """The full path of a program on PATH, or "". On Windows it is an `.exe`, which no shell has to run.

    It never comes from the working folder, which Windows searches first and a relative entry stands for.
    """
    name += ".exe" if PLATFORM == "windows" else ""
    folders = (Path(entry) for entry in env.get("PATH", os.defpath).split(os.pathsep) if os.path.isabs(entry))
    return next(filter(None, (executable(folder, name) for folder in folders)), "")


def is_python_launcher(program: str) -> bool:
    """Whether this `python` only starts another, so that its place says nothing of where the packages are."""
    apples = PLATFORM == "macos" and program == "/usr/bin/python3"
    return apples or Path(program).parent.name in ("shims", "WindowsApps")


def native_path(path: str) -> str:
    """A path from a client as the system takes it. On Windows, editors may write `/c:/folder`."""
    return path[1:] if PLATFORM == "windows" and re.match(r"[/\\][A-Za-z]:", path) else path


def child_environment(env: Mapping[str, str] | None) -> Mapping[str, str] | None:
    """The variables for a child. On Windows, one more keeps it from seeking programs in its working folder.

    npm's shims run a bare `node`, which a checkout could otherwise supply.
    """
    if PLATFORM != "windows":
        return env
    return {**(os.environ if env is None else env), "NODEFAULTCURRENTDIRECTORYINEXEPATH": "1"}


def batch_line(command: Sequence[str], folder: Path) -> str:
    """The line on which cmd runs a `.cmd` or `.bat` file, or "" for any other program.

    Windows' own way of starting one breaks on a space in both the path and an argument, and on `&` in either.
    Raises `OSError` for a word that cmd would read as more than text even between quotes, and if `folder`,
    in which it is to run, has a `node`: not every cmd heeds the variable of `child_environment`.
    """
    if PLATFORM != "windows" or not command[0].lower().endswith((".cmd", ".bat")):
        return ""
    for planted in (folder / f"node{suffix}" for suffix in (".exe", ".com", ".cmd", ".bat")):
        if planted.exists():
            raise OSError(errno.EACCES, f"a shim of npm's could run {planted}; rename that file")
    for word in command:
        if word.count("%") > 1 or set(word) & set('"\r\n'):
            raise OSError(errno.EINVAL, f"a batch file cannot be given {word!r}")
    # The program that the file starts would take a final backslash to escape the quote.
    return " ".join('"' + re.sub(r"(\\+)$", r"\1\1", word) + '"' for word in command)


def scripts_folder(environment: Path) -> Path:
    """Where a Python environment keeps its programs."""
    return environment / ("Scripts" if PLATFORM == "windows" else "bin")


def usual_folders(env: Mapping[str, str]) -> list[Path]:
    """Where toolchains put programs. A client that is started from a desktop has few of them on PATH."""
    home = Path(env.get("HOME") or env.get("USERPROFILE") or os.path.expanduser("~"))
    folders = [
        Path(env.get("GOBIN") or Path((env.get("GOPATH") or str(home / "go")).split(os.pathsep)[0], "bin")),
        Path(env.get("CARGO_HOME") or home / ".cargo", "bin"),
        home / ".dotnet/tools",
        home / ".local/bin",
    ]
    if PLATFORM == "windows":
        programs = Path(env.get("PROGRAMFILES") or "C:/Program Files")
        return [*folders, home / "AppData/Roaming/npm", programs / "LLVM/bin", programs / "Go/bin"]
    if PLATFORM == "macos":
        folders += map(Path, ("/opt/homebrew/bin", "/opt/homebrew/opt/llvm/bin"))
    return [*folders, *map(Path, ("/usr/local/go/bin", "/usr/local/bin", "/usr/bin", "/bin"))]


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    def _kernel() -> ctypes.WinDLL:
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = wintypes.HANDLE
        kernel.CloseHandle.argtypes = [wintypes.HANDLE]
        kernel.AssignProcessToJobObject.argtypes = [wintypes.HANDLE, wintypes.HANDLE]
        kernel.SetInformationJobObject.argtypes = [
            wintypes.HANDLE,
            wintypes.INT,
            wintypes.LPVOID,
            wintypes.DWORD,
        ]
        return kernel

    def _job(pid: int) -> int:
        """A job that holds the process, and kills its members when its handle closes."""
        extended_limits, kill_on_close, set_quota_and_terminate = 9, 0x2000, 0x0101
        kernel = _kernel()
        job = kernel.CreateJobObjectW(None, None)
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose LimitFlags follow two 64-bit times.
        limits = (wintypes.DWORD * (36 if sys.maxsize > 2**32 else 28))()
        limits[4] = kill_on_close
        kernel.SetInformationJobObject(job, extended_limits, limits, ctypes.sizeof(limits))
        process = kernel.OpenProcess(set_quota_and_terminate, False, pid)
        kernel.AssignProcessToJobObject(job, process)
        kernel.CloseHandle(process)
        return int(job or 0)
