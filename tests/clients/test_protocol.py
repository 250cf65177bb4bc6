"""What every client accepts, and the ways in which those that cannot be run here name their project."""

import contextlib
import json
import os
import re
import sys

import pytest
from clients.drivers import SHOP
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types

from support import TRUENAME

_PORTABLE = {
    "type",
    "description",
    "properties",
    "required",
    "items",
    "enum",
    "default",
    "minimum",
    "maximum",
}
_TYPES = ("object", "array", "string", "integer", "number", "boolean")


@contextlib.asynccontextmanager
async def connect(cwd, *arguments, env=None, **options):
    words = [*TRUENAME[1:], "mcp", *arguments]
    server = StdioServerParameters(command=TRUENAME[0], args=words, env=os.environ | (env or {}), cwd=cwd)
    async with Client(stdio_client(server, sys.__stderr__), **options) as client:
        yield client


def faults(schema, where):
    yield from (f"{where}: {key}" for key in schema.keys() - _PORTABLE - {"additionalProperties"})
    if schema.get("type") not in _TYPES:
        yield f"{where}: not of one type"
    if not all(isinstance(choice, str) for choice in schema.get("enum", ())):
        yield f"{where}: an enum that is not of strings"
    if not set(schema.get("required", ())) <= schema.get("properties", {}).keys():
        yield f"{where}: requires what it lacks"
    if schema.get("type") == "array":
        yield from faults(schema.get("items", {}), f"{where}[]")
    for name, member in schema.get("properties", {}).items():
        if not member.get("description"):
            yield f"{where}.{name}: not described"
        yield from faults(member, f"{where}.{name}")


def test_the_lint_finds_faults():
    schema = {"type": "object", "properties": {"a": {"type": "array", "anyOf": []}}}
    assert set(faults(schema, "t")) == {"t.a: not described", "t.a: anyOf", "t.a[]: not of one type"}


async def test_every_schema_is_inside_what_all_clients_accept(project):
    async with connect(project.root, "--toolsets", "all", "--write") as client:
        tools = (await client.list_tools()).tools
    assert len(tools) > 25
    assert [fault for tool in tools for fault in faults(tool.input_schema, tool.name)] == []
    for tool in tools:
        assert tool.input_schema["type"] == "object"
        assert len(json.dumps(tool.input_schema)) < 5000
        assert re.fullmatch(r"[a-z_-]{1,45}", tool.name)
        assert tool.description
        assert tool.output_schema is None


async def test_discovery_gives_instructions_that_name_a_missing_server(project):
    project.write(SHOP | {"go.mod": "module m\n", "main.go": "package main\n"})
    project.configure('[servers.go]\ncommand = "no-such-server"\nfallbacks = []')
    async with connect(project.root) as client:
        assert client.protocol_version >= "2026-07-28"
        assert len(client.instructions) < 2048
        assert "find_references" in client.instructions[:512]
        assert re.search(r"No go server.*install go", client.instructions)
        assert "No python" not in client.instructions


async def outline(client):
    return await client.call_tool("document_symbols", {"file_path": "shop/cart.py"})


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("cwd", ["", ".gemini/config/plugins/truename"])
async def test_a_client_that_starts_us_elsewhere_is_asked_for_its_roots(project, home, cwd, mode):
    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=(project.root / "shop").as_uri())])

    project.write(SHOP)
    (home / cwd).mkdir(parents=True, exist_ok=True)
    async with connect(home / cwd, list_roots_callback=roots, mode=mode) as client:
        assert "total" in (await outline(client)).content[0].text


async def test_cursor_names_its_folders_in_the_environment_and_may_refuse_roots(project):
    async def refuse(_):
        raise MCPError(-32601, "Method not found")

    env = {"WORKSPACE_FOLDER_PATHS": f"{project.write(SHOP).root},{project.root.parent}"}
    async with connect("/", env=env, list_roots_callback=refuse, mode="legacy") as client:
        assert "total" in (await outline(client)).content[0].text


async def test_with_no_project_the_answer_says_how_to_name_one(home):
    async with connect(home) as client:
        result = await outline(client)
    assert result.is_error
    assert "truename mcp DIR" in result.content[0].text
