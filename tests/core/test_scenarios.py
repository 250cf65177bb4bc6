"""Ways in which other bridges have failed their users, where no narrower test has the case."""

import json
import os
import subprocess
import sys

import psutil
import pytest
from servers.helpers import eventually, is_running, scripted

from support import TRUENAME, codes, lines, need

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes and resource limits")
LIBRARY = {
    "lib.py": "def get_random_string(length): ...\n",
    "a.py": "from lib import get_random_string\nget_random_string(1)\n",
    "b.py": "import lib\nlib.get_random_string(2)\n",
}


async def test_a_rename_as_the_very_first_call_and_after_an_outside_edit(project):
    ws = await project.write(LIBRARY).open(write=True)
    assert (await ws.rename_symbol(symbol_name="get_random_string", new_name="one", apply=True)).applied
    await ws.get_diagnostics("a.py")
    project.write({"a.py": "x = 1\ny = 2\n" + project.read("a.py")})
    assert (await ws.rename_symbol(symbol_name="one", new_name="two", apply=True)).applied
    assert project.read("a.py") == "x = 1\ny = 2\nfrom lib import two\ntwo(1)\n"
    assert project.read("b.py") == "import lib\nlib.two(2)\n"


async def test_part_of_a_name_renames_nothing(project):
    before = project.write(LIBRARY).tree()
    ws = await project.open(write=True)
    answer = await ws.rename_symbol(symbol_name="get_random_str", new_name="x", apply=True, force=True)
    assert (answer.error.code, answer.candidates[0].name) == ("not_found", "get_random_string")
    assert project.tree() == before


async def test_a_real_server_that_is_killed_is_not_missed(project):
    ws = await project.write(LIBRARY).open()
    first = await ws.find_references(symbol_name="get_random_string")
    psutil.Process((await ws.lsp_status()).results[0].fields["pid"]).kill()
    project.write({"c.py": LIBRARY["b.py"]})
    again = await ws.find_references(symbol_name="get_random_string")
    assert (again.status, lines(again.results)) == (
        "complete",
        sorted([*lines(first.results), project.site("c.py", "lib.get_random_string(2)")]),
    )


async def test_a_go_method_by_each_of_its_names(project):
    need("gopls")
    source = "package db\ntype Conn struct{}\nfunc (c *Conn) Close() {}\nfunc use(c *Conn) { c.Close() }\n"
    ws = await project.write({"go.mod": "module m\n\ngo 1.22\n", "db/conn.go": source}).open()
    for name in ("Close", "Conn.Close", "db.Conn.Close", "(*Conn).Close"):
        answer = await ws.find_references(symbol_name=name)
        assert lines(answer.results) == project.sites(
            "db/conn.go", "func (c *Conn) Close() {}", "use(c *Conn) { c.Close() }"
        ), name


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.cs", "namespace Shop {\n  class Cart {\n    int Total() { return 1; }\n  }\n}\n"),
        ("a.cpp", "namespace Shop {\nclass Cart {\n  int Total() { return 1; }\n};\n}\n"),
    ],
)
async def test_a_namespace_hides_nothing_from_the_outline(project, path, text):
    (top,) = (await (await project.write({path: text}).open()).document_symbols(path)).results
    assert (top.name, top.children[0].name, top.children[0].children[0].name) == ("Shop", "Cart", "Total")


async def test_java_overloads(project):
    need("jdtls")
    project.configure("call_timeout_ms = 120000")
    library = "public class A {\n  static void add(int n) {}\n  static void add(String s) {}\n}\n"
    user = 'public class B {\n  void one() { A.add(1); }\n  void two() { A.add("a"); }\n}\n'
    ws = await project.write({"src/A.java": library, "src/B.java": user}).open()
    both = await ws.find_references(symbol_name="A.add", include_declaration=False)
    assert [(site.line, site.via) for site in both.results] == [
        (2, "overload at line 2"),
        (3, "overload at line 3"),
    ]
    one = await ws.find_references(file_path="src/A.java", line=3, include_declaration=False)
    assert lines(one.results) == project.sites("src/B.java", "void two()")
    asked = await ws.rename_symbol(symbol_name="A.add", new_name="put")
    assert (asked.error.code, [found.line for found in asked.candidates]) == ("ambiguous", [2, 3])


async def test_a_symbol_whose_range_is_only_its_name_is_read_whole(project):
    body = "@marked\ndef greet\n  one\n\n  two\nend"
    project.write({"a.fake": f"x\n{body}\ndef other\n"}).configure(scripted("fake"))
    assert (await (await project.open()).read_symbol(symbol_name="greet")).results[0].source == body


@posix
async def test_odd_files_stop_no_sweep(project, tmp_path):
    project.write(LIBRARY)
    (project.root / "dangling.py").symlink_to(tmp_path / "nowhere.py")
    (project.root / "loop.py").symlink_to("loop.py")
    (project.root / "again").symlink_to(".")
    os.mkfifo(project.root / "pipe.py")
    for name in ("dump.sql", "dump.py"):
        with open(project.root / name, "wb") as dump:
            dump.truncate(200_000_000)
    ws = await project.open()
    with open(project.root / "dump.py", "ab") as dump:
        dump.write(b"\nget_random_string()\n")
    project.write({"ty.toml": "[src]\nexclude = ['dump.py', 'pipe.py']\n"})
    answer = await ws.find_references(symbol_name="get_random_string")
    assert lines(answer.results) == [
        project.site("a.py", "import get_random_string"),
        project.site("a.py", "get_random_string(1)"),
        project.site("b.py", "lib.get_random_string(2)"),
        project.site("lib.py", "get_random_string(length):"),
    ]
    assert (answer.status, codes(answer)) == ("partial", ["skipped_file"])
    assert "dump.py" in answer.notes[0].message


@posix
def test_many_files_need_few_descriptors(project):
    project.write({f"p{n // 10}/m{n}.py": f"def f{n}(): ...\n" for n in range(3000)})
    script = """
import resource, psutil, truename
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
with truename.open_blocking() as ws:
    for n in range(0, 3000, 10):
        assert ws.hover(file_path=f"p{n // 10}/m{n}.py", line=1).status == "complete"
        if n in (1000, 2990):
            print(psutil.Process().num_fds())
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=project.root, capture_output=True, text=True)
    assert (done.returncode, len(set(done.stdout.split()))) == (0, 1), done.stderr


async def test_a_client_that_leaves_during_start_up_leaves_no_server(project, tmp_path):
    project.write({"a.fake": "def greet\n"}).configure(
        scripted("fake", "boot=600", "stubborn", f"pids={tmp_path}/pids")
    )
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "hover", "arguments": {"symbol_name": "greet"}}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*TRUENAME, "mcp"], cwd=project.root, **pipes) as server:
        server.stdin.writelines(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
        server.stdin.flush()
        await eventually((tmp_path / "pids").exists, 60)
        server.stdin.close()
        await eventually(lambda: server.poll() is not None)
    await eventually(lambda: not any(is_running(int(pid)) for pid in (tmp_path / "pids").read_text().split()))
