"""Truename as a user installs it, run far from the checkout.

By default: one wheel install with uv, on the running Python. TRUENAME_TEST_PACKAGING=all adds pip, a git
URL, the extras, and each other supported Python that can be found.
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from clients.drivers import SHOP

from support import Project

REPOSITORY = Path(__file__).parents[2]
# Installers need their own settings and caches, which the tests' scratch home would hide.
OUTSIDE = dict(os.environ)
UV = [sys.executable, "-m", "uv"]
RUNNING = f"{sys.version_info.major}.{sys.version_info.minor}"
WHOLE = os.environ.get("TRUENAME_TEST_PACKAGING") == "all"
MATRIX = [
    (version, installer, source)
    for version in ("3.11", "3.12", "3.13")
    for installer in ("pip", "uv")
    for source in ("wheel", "git")
]


def run(*command):
    done = subprocess.run(command, cwd=Path(sys.prefix), env=OUTSIDE, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A repository of the working tree as it is, and a wheel built from its source archive."""
    base = tmp_path_factory.mktemp("package")
    copy = Project(base / "repository")
    shutil.copytree(REPOSITORY / "src", copy.root / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, copy.root)
    copy.commit()
    run(*UV, "build", "--python", sys.executable, "--out-dir", base / "dist", copy.root)
    return {"wheel": str(next((base / "dist").glob("*.whl"))), "git": f"git+{copy.root.as_uri()}"}


def python_of(version):
    if version == RUNNING:
        return sys.executable
    command = [*UV, "python", "find", "--no-project", "--no-python-downloads", version]
    found = subprocess.run(command, env=OUTSIDE, capture_output=True, text=True)
    return found.stdout.strip() or pytest.skip(f"Python {version} was not found")


def install(folder, version, installer, requirement):
    if installer == "pip":
        run(python_of(version), "-m", "venv", folder)
        run(folder / "bin/python", "-m", "pip", "install", "--disable-pip-version-check", requirement)
    else:
        run(*UV, "venv", "--python", python_of(version), folder)
        run(*UV, "pip", "install", "--python", folder / "bin/python", requirement)
    return folder / "bin/truename"


def ask(script, project, *arguments):
    """The environment is not activated, and of the machine's programs only git is on PATH."""
    tools = script.parents[1] / "tools"
    if not tools.exists():
        tools.mkdir()
        (tools / "git").symlink_to(shutil.which("git"))
    env = {name: value for name, value in os.environ.items() if name.startswith(("TRUENAME_", "HOME"))}
    command = [script, *arguments, "--json"]
    done = subprocess.run(
        command, cwd=project.root, env=env | {"PATH": tools}, capture_output=True, text=True
    )
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def totals(project):
    return [project.site("shop/api.py", "cart.total()"), project.site("shop/cart.py", "def total")]


def assert_references(script, project, name, expected):
    answer = ask(script, project, "references", name)
    assert answer["status"] == "complete", answer
    assert [f"{hit['path']}:{hit['line']}" for hit in answer["results"]] == expected


def test_the_wheel_holds_every_file_of_the_package(sources):
    source = Path(sources["wheel"]).parents[1] / "repository/src"
    files = {file.relative_to(source).as_posix() for file in source.rglob("*") if file.is_file()}
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files


@pytest.mark.parametrize(("version", "installer", "source"), MATRIX if WHOLE else [(RUNNING, "uv", "wheel")])
def test_an_install_does_its_main_job(sources, project, tmp_path, version, installer, source):
    script = install(tmp_path / "env", version, installer, sources[source])
    assert_references(script, project.write(SHOP), "Cart.total", totals(project))
    assert ask(script, project, "setup", "opencode", "--hooks")["status"] == "complete"
    assert json.loads(project.read("opencode.json"))["mcp"]["truename"]["command"] == [str(script), "mcp"]


if WHOLE:

    @pytest.mark.parametrize("installer", ["pip", "uv"])
    def test_the_extras_bring_their_servers(sources, project, tmp_path, installer):
        script = install(tmp_path / "env", RUNNING, installer, f"{sources['wheel']}[all]")
        build = [{"directory": str(project.root), "file": "a.c", "arguments": ["cc", "-c", "a.c"]}]
        project.write({"a.c": "int one(void) { return 1; }\nint main(void) { return one(); }\n"})
        project.write(SHOP | {"compile_commands.json": json.dumps(build), "messy.py": "x  =  1\n"})
        project.configure(
            """
            [servers.python]
            command = "basedpyright-langserver"
            args = ["--stdio"]
            fallbacks = []
            companions = [{ command = "ruff", args = ["server"] }]
            """
        )
        assert_references(script, project, "a.c::one", project.sites("a.c", "int one", "one()"))
        assert_references(script, project, "Cart.total", totals(project))
        project.write({"messy.py": "import os\n"})
        assert "F401" in json.dumps(ask(script, project, "check", "messy.py", "--severity", "hint"))
