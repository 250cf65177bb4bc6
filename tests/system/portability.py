"""A pytest plug-in that skips what a system cannot run, and says why. On Linux with git it does nothing.

Without git, as under Wine, most tests still run: they use it only to mark their project's root. A test is
skipped if it runs git itself, or if it fails after Truename has missed git for more than a list of files.
"""

import ctypes
import fnmatch
import io
import os
import shutil
import subprocess
import sys
import zipfile
from importlib import resources

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")
NO_GIT = shutil.which("git") is None
# The condition, the reason, and patterns for the ids of tests.
SKIPPED = [
    (WINDOWS, "its server is not installed with PowerShell", ["*test_server?powershell-*"]),
    (
        WINDOWS,
        "its programs are shell scripts, in the folders of Unix",
        [
            "*test_discovery.py::test_a_stub_*",
            "*test_discovery.py::test_a_missing_server_leaves_*",
            "*test_discovery.py::test_install_runs_*",
            "*test_discovery.py::test_servers_are_found_*",
            "*test_discovery.py::test_tsc_is_a_server_*",
            "*test_discovery.py::test_versioned_names_*",
        ],
    ),
    (WINDOWS, "it sends the signals of Unix", ["*test_http.py::test_a_signal_stops_*"]),
    (
        WINDOWS,
        "it expects the quotes or the errors of Unix",
        [
            "*test_setup.py::test_the_users_changes_to_our_*",
            "*test_release.py::test_the_hooks_that_setup_registered_*",
            "*test_hook_commands.py::test_what_a_command_formats_*",
            "*test_setup.py::test_a_file_that_cannot_be_parsed_*-a file-*",
        ],
    ),
    (
        WINDOWS,
        "the SDK's client ends every process that its server has started",
        ["*::test_a_background_task_outlives_its_server_*"],
    ),
    (WINDOWS, "no file can have a line break in its name", ["*test_cli.py::test_control_characters_*"]),
    (
        WINE,
        "it installs packages, and this run has no network",
        ["*test_packaging.py::test_the_wheel_*", "*test_packaging.py::test_an_install_*"],
    ),
    (WINE, "Wine gives no processor time of other processes", ["*::test_a_hung_server_is_replaced*"]),
    (
        NO_GIT,
        "needs git",
        [
            "*test_tracked.py::*",
            "*::test_a_compiler_that_git_tracks_*",
            "*::test_an_agy_that_comes_with_the_checkout_*",
            "*::test_a_task_that_commits_or_stashes",
            "*::test_a_test_that_the_diff_adds_*",
            "*test_manual.py::test_the_readme",
            "*test_hook_commands.py::test_a_commit_hides_*",
            "*test_new.py::test_only_what_a_change_broke_*",
            "*::test_an_executable_that_git_tracks_*",
            "*test_hook.py::test_a_patch_that_moves_or_deletes_*",
            "*test_hook.py::test_after_a_commit_*",
            "*test_hook.py::test_an_edits_errors_are_told_once_with_its_dependents?cursor?",
        ],
    ),
]
# Truename has other ways to learn what these tell.
OPTIONAL_GIT = (("ls-files", "-z", "--others", "--ignored"), ("worktree", "list"))
MISSED_GIT = pytest.StashKey[bool]()


def windows_program(path, code):
    """Write an `.exe` that runs Python code, as pip does for a package's commands."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("__main__.py", code)
    launcher = resources.files("pip._vendor.distlib").joinpath("t64.exe").read_bytes()
    path.write_bytes(launcher + f'#!"{sys.executable}"\n'.encode() + archive.getvalue())


def pytest_collection_modifyitems(items):
    for applies, reason, patterns in SKIPPED:
        for item in items if applies else ():
            if any(fnmatch.fnmatchcase(item.nodeid, pattern) for pattern in patterns):
                item.add_marker(pytest.mark.skip(reason=reason))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if (
        NO_GIT
        and report.failed
        and (item.stash.get(MISSED_GIT, False) or "git could not be run" in report.longreprtext)
    ):
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, "needs git")
    return report


@pytest.fixture(autouse=WINE)
def without_links(monkeypatch):
    """Wine says that it has made a symbolic link, and makes none."""

    def symlink(target, link, *_, **__):
        # pytest links the latest of its own folders, and needs that link for nothing.
        if not str(link).endswith("current"):
            pytest.skip("Wine has no symbolic links")

    monkeypatch.setattr(os, "symlink", symlink)


@pytest.fixture(autouse=NO_GIT, scope="session")
def projects_without_git():
    """A test's project gets an empty `.git`, and any other start of git skips the test."""
    from support import Project

    committed = {}

    def run_in_project(project, *arguments):
        if arguments[0] == "init":
            (project.root / ".git").mkdir(exist_ok=True)
        elif arguments[0] == "commit":
            committed[project.root] = project.tree()
        elif arguments == ("status", "--porcelain") and committed.get(project.root) == project.tree():
            return ""
        elif arguments[0] != "add":
            pytest.skip("needs git")
        return ""

    def start(process, args, *others, real=subprocess.Popen.__init__, **options):
        if args[0] == "git":
            pytest.skip("needs git")
        real(process, args, *others, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Project, "git", run_in_project)
        patch.setattr(subprocess.Popen, "__init__", start)
        yield


@pytest.fixture(autouse=NO_GIT)
def note_missed_git(request, monkeypatch):
    from truename import git

    def run(folder, *arguments, real=git.run, **options):
        if not any(arguments[: len(start)] == start for start in OPTIONAL_GIT):
            request.node.stash[MISSED_GIT] = True
        return real(folder, *arguments, **options)

    monkeypatch.setattr(git, "run", run)
