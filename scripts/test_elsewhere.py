#!/usr/bin/env python3
"""Run the tests that need Swift, or Windows programs under Wine.

    python scripts/test_elsewhere.py swift|windows [PYTEST_ARGUMENTS...]

It needs root on x86-64 Linux, and debootstrap; for Windows also micromamba and npm. The first run fills a
folder outside the checkout with Debian 13 and what the tests need (7 GB), and later runs reuse it. That is
TRUENAME_ELSEWHERE, by default ~/.cache/truename-elsewhere. The tests run in a copy of the checkout, with
no network.
"""

from __future__ import annotations

import hashlib
import inspect
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
FOLDER = Path(os.environ.get("TRUENAME_ELSEWHERE") or Path.home() / ".cache/truename-elsewhere").resolve()
SYSTEM = FOLDER / "trixie"
SWIFT_TESTS = ["tests/servers/test_conformance.py::test_server[sourcekit-lsp]", "tests/swift"]
# Everything on the Windows side lies under a name with a space and an accent.
DRIVE_C = "/wine/drive_c"
TOOLS = "Zoë tools"
PIP_INSTALL = ("python", "-m", "pip", "install", "--quiet")

# For a shell with mounts of its own, which end with it. `$0` is the folder of the system.
ENTER = 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" "$@"'


def run(*command: object, **env: str) -> None:
    subprocess.run(list(map(str, command)), env=os.environ | env, check=True)


def inside(*command: object, folder: str = "/", network: bool = False, **env: str) -> None:
    """Run a command in a folder of the Debian system, with only these variables and the usual ones."""
    apart = ["--mount", "--pid", "--fork", "--kill-child", *([] if network else ["--net"])]
    variables = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root", "LANG": "C.UTF-8", **env}
    start = 'cd "$0" && "$@"' if network else 'ip link set lo up && cd "$0" && "$@"'
    clean = ["env", "-i", *(f"{name}={value}" for name, value in variables.items())]
    run("unshare", *apart, "sh", "-c", ENTER, SYSTEM, *clean, "sh", "-c", start, folder, *command)


def once(step: Callable[[], None], *inputs: object) -> None:
    """Run a step of the set-up unless it has succeeded with the same code and inputs."""
    stamp = FOLDER / f"{step.__name__}.done"
    recipe = hashlib.sha256(f"{inspect.getsource(step)} {inputs}".encode()).hexdigest()
    if not stamp.exists() or stamp.read_text() != recipe:
        print(f"Setting up {step.__name__} in {FOLDER}", flush=True)
        step()
        stamp.write_text(recipe)


def apt(*packages: str) -> None:
    inside("apt-get", "update", "-qq", network=True)
    install = ("apt-get", "install", "--yes", "-qq", "--no-install-recommends")
    inside(*install, *packages, network=True, DEBIAN_FRONTEND="noninteractive")


def debian() -> None:
    if not (SYSTEM / "usr/bin/apt-get").exists() or (SYSTEM / "debootstrap").exists():
        shutil.rmtree(SYSTEM, ignore_errors=True)
        run("debootstrap", "--variant=minbase", "trixie", SYSTEM)
    apt("iproute2")


def requirements() -> list[str]:
    """What Truename and its tests import."""
    project = tomllib.loads((TOP / "pyproject.toml").read_text("utf-8"))["project"]
    return [*project["dependencies"], *project["optional-dependencies"]["dev"]]


def download(folder: Path, version: str, system: str, tags: list[str]) -> None:
    """Fetch the wheels for another Python. uv chooses them, as pip knows only its own system's needs."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    chosen, programs = folder / "chosen.txt", FOLDER / "pip/bin"
    options = ("--quiet", "--only-binary=:all:", f"--python-version={version}")
    wanted = (TOP / "pyproject.toml", "--extra=dev", f"--python-platform={system}")
    run(programs / "uv", "pip", "compile", *options, *wanted, "--output-file", chosen)
    platforms = (f"--platform={tag}" for tag in tags)
    run(programs / "pip", "download", *options, *platforms, "--no-deps", "-r", chosen, "--dest", folder)


def pip() -> None:
    run(sys.executable, "-m", "venv", "--clear", FOLDER / "pip")
    run(FOLDER / "pip/bin/pip", "install", "--quiet", "uv")


def copy_checkout(folder: str) -> str:
    """Copy the checkout to a folder of the system, and build it. Returns the path of the wheel there."""
    copy = SYSTEM / folder[1:]
    shutil.rmtree(copy, ignore_errors=True)
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in os.fsdecode(subprocess.check_output(listing, cwd=TOP)).split("\0"):
        if (TOP / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(TOP / name, copy / name)
    run(FOLDER / "pip/bin/python", "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", copy / "dist", copy)
    return f"{folder}/dist/{next((copy / 'dist').iterdir()).name}"


def swift_toolchain() -> None:
    apt("swiftlang", "swiftlang-dev", "libc6-dev", "libstdc++-14-dev", "git", "python3-venv")


def linux_python() -> None:
    platforms = ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 42))]
    download(SYSTEM / "wheels/linux", "3.13", "linux", platforms)
    inside("python3", "-m", "venv", "--clear", "/venv")
    inside("/venv/bin/pip", "install", "--quiet", "--no-index", "--find-links=/wheels/linux", *requirements())


def swift(arguments: list[str]) -> None:
    once(swift_toolchain)
    once(linux_python, requirements())
    inside("/venv/bin/pip", "install", "--quiet", "--no-deps", "--force-reinstall", copy_checkout("/swift"))
    # Without the server the tests would be skipped, and seem to pass.
    inside("test", "-x", "/usr/bin/sourcekit-lsp")
    chosen = any(argument.startswith("tests") for argument in arguments)
    inside("/venv/bin/python", "-m", "pytest", *([] if chosen else SWIFT_TESTS), *arguments, folder="/swift")


def wine(*command: object, folder: str = "/") -> None:
    """Run a Windows program. Its input and output are pipes, as under an agent."""
    tools = f"C:\\{TOOLS}"
    variables = {
        "WINEPREFIX": "/wine",
        "WINEDEBUG": "-all",
        "XDG_RUNTIME_DIR": "/tmp",
        "WINEDLLOVERRIDES": "mscoree=;mshtml=",
        "WINEPATH": ";".join(
            f"{tools}\\{name}" for name in ("venv\\Scripts", "node", "npm\\node_modules\\.bin")
        ),
    }
    piped = 'set -o pipefail; : | { wine "$@" 2>&1; code=$?; wineserver -k; exit $code; } | cat'
    inside("bash", "-c", piped, "bash", *command, folder=folder, **variables)


def wine_prefix() -> None:
    apt("wine", "wine64")
    wine("wineboot", "--init")


def conda(name: str, *packages: str) -> None:
    folder = SYSTEM / DRIVE_C[1:] / TOOLS / name
    shutil.rmtree(folder, ignore_errors=True)
    source = ("--platform=win-64", "--override-channels", "--channel=conda-forge")
    run(
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--prefix",
        folder,
        *source,
        *packages,
        CONDA_OVERRIDE_WIN="10",
    )


def windows_programs() -> None:
    conda("python", "python=3.12")
    conda("node", "nodejs=22")


def windows_servers() -> None:
    """Two servers from npm, behind the `.cmd` shims that npm for Windows makes for them."""
    folder = SYSTEM / DRIVE_C[1:] / TOOLS / "npm"
    shutil.rmtree(folder, ignore_errors=True)
    options = ("--os=win32", "--cpu=x64", "--no-bin-links", "--no-audit", "--no-fund", "--loglevel=error")
    run("npm", "install", "--prefix", folder, *options, "typescript@7.1.2", "pyright@1.1.414")
    npm = f"C:\\{TOOLS}\\node\\node_modules\\npm\\bin\\npm-cli.js"
    # Node cannot write to the Unix pipes that Wine hands on, so Python stands in between.
    relay = "import subprocess, sys; subprocess.run(sys.argv[1:], input=b'', capture_output=True, check=True)"
    wine("python", "-c", relay, "node", npm, "rebuild", "--offline", "--prefix", f"C:\\{TOOLS}\\npm")


def windows_python() -> None:
    download(SYSTEM / "wheels/windows", "3.12", "windows", ["win_amd64"])
    wine(f"C:\\{TOOLS}\\python\\python.exe", "-m", "venv", "--clear", f"C:\\{TOOLS}\\venv")
    wine(*PIP_INSTALL, "--no-index", "--find-links=Z:/wheels/windows", *requirements())


def windows(arguments: list[str]) -> None:
    once(wine_prefix)
    once(windows_programs)
    once(windows_python, requirements())
    once(windows_servers)
    checkout = f"{DRIVE_C}/{TOOLS}/truename"
    wine(*PIP_INSTALL, "--no-deps", "--force-reinstall", f"Z:{copy_checkout(checkout)}")
    options = ("-p", "system.portability", f"--basetemp=C:\\{TOOLS}\\tmp")
    wine("python", "-m", "pytest", *options, *arguments, folder=checkout)


def main(arguments: list[str]) -> int:
    suites = {"swift": swift, "windows": windows}
    if not arguments or arguments[0] not in suites:
        print(__doc__, file=sys.stderr)
        return 0 if arguments[:1] in (["-h"], ["--help"]) else 2
    if sys.platform != "linux" or os.geteuid() != 0:
        sys.exit("This needs root on Linux: it sets up and enters a Debian system.")
    needed = ["debootstrap", "unshare", *(["micromamba", "npm"] if arguments[0] == "windows" else [])]
    if missing := [program for program in needed if not shutil.which(program)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    FOLDER.mkdir(parents=True, exist_ok=True)
    try:
        once(debian)
        once(pip)
        suites[arguments[0]](arguments[1:])
    except subprocess.CalledProcessError as error:
        return error.returncode
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
