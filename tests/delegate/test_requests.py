"""What reaches `agy`, and what is refused before it does."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truename.delegate import agy as command
from truename.delegate import stream

AWKWARD = "say \"hi\" and 'bye'\r\n\n$(touch made) `touch made` %PATH% \\n é 🙂 \u2028 \0 "


async def test_prompts_arrive_unchanged(shop, agy, connect):
    prompts = [f"--model {AWKWARD}", f"/usage {AWKWARD}", "null"]
    async with connect("--write") as caller:
        for prompt in prompts:
            assert (await caller.ask(prompt))["verification"]["changed_files"] == []
    assert [run["prompt"] for run in agy.runs] == prompts


async def test_a_long_prompt_is_never_silently_cut(shop, agy, connect):
    megabyte = "".join(f"line {number} é\r\n" for number in range(80_000))
    # Fewer characters than the limit, but more bytes.
    wide = "語" * 70_000
    async with connect() as caller:
        for prompt in (megabyte, wide):
            done = await caller.ask(prompt)
            assert agy.runs[-1]["files"] == [prompt]
            assert "as a file" in done["notes"][0]
        assert "larger than 8 MB" in await caller.refusal("ask-antigravity", prompt=megabyte * 9)
    assert len(agy.runs) == 2


async def test_conversations(shop, agy, connect):
    shop.write({"sub/a.txt": ""})
    async with connect() as caller:
        assert "no conversation to resume" in await caller.refusal("ask-antigravity", prompt="x", resume=True)
        first = await caller.ask()
        other = await caller.ask(workspace="sub")
        assert agy.runs[-1]["cwd"] == other["workspace"] == str(shop.root / "sub")

        agy.answer("Done.", ["wait", "for ever"])
        lost = await caller.ask(conversation_id="unknown-id")
        assert (lost["status"], lost["error"]["code"]) == ("failed", "wrong_conversation")
        assert lost["conversation_id"] is None

        agy.answer("Done.")
        resumed = await caller.ask(resume=True)
    assert (resumed["conversation_id"], resumed["resume_latest"]) == (first["conversation_id"], True)
    assert not any(run["flags"]["continue"] for run in agy.runs)


async def test_the_environment_gives_the_defaults(shop, agy, connect, monkeypatch, tmp_path):
    monkeypatch.setenv("AGY_MODEL", "gemini-3.8-flash-medium")
    monkeypatch.setenv("AGY_AGENT_TIMEOUT", "5000")
    monkeypatch.setenv("AGY_DEFAULT_WORKSPACE", "none")
    monkeypatch.setenv("AGY_AGENT_PROFILE", str(tmp_path / "profile"))
    async with connect("--write") as caller:
        done = await caller.ask(effort="low", timeout=0)
        monkeypatch.setenv("AGY_AGENT_TIMEOUT", "soon")
        assert "AGY_AGENT_TIMEOUT must be" in await caller.refusal("ask-antigravity", prompt="x")
    (run,) = agy.runs
    assert (done["model"], done["workspace"], done["verification"]) == ("gemini-3.8-flash-low", None, None)
    assert 4900 < int(run["flags"]["print_timeout"][:-1]) < 4990
    assert run["home"] == str(tmp_path / "profile")
    assert str(shop.root) not in run["cwd"]
    assert not run["flags"]["dangerously_skip_permissions"]


def test_effort_and_time_limit():
    assert command.choose_model("pro-xhigh", "low") == ("pro-low", "")
    assert command.choose_model("plain-1", "max") == ("plain-1", "max")
    assert [command.print_timeout(seconds) for seconds in (900, 100, 0.5)] == ["890s", "95s", "1s"]


async def test_prompt_files_cleanup_and_artifacts(shop, agy, connect):
    shop.write({"task.md": "Résumé\r\n".encode("utf-16"), "rules.md": "Be brief."})
    arguments = {"prompt_file": "task.md", "system_file": "rules.md", "cleanup": True, "save_artifact": True}
    async with connect("--write") as caller:
        agy.plan(["no_quota"])
        assert "were kept" in (await caller.record("ask-antigravity", **arguments))["notes"][0]
        agy.answer("The answer.", ["write", "rules.md", "Worth keeping now."])
        done = await caller.record("ask-antigravity", **arguments)
    assert agy.runs[-1]["prompt"] == "<instructions>\nBe brief.\n</instructions>\n\nRésumé\r\n"
    assert not (shop.root / "task.md").exists()
    assert shop.read("rules.md") == "Worth keeping now."
    assert done["artifact"].startswith(".antigravity/artifacts/")
    assert shop.read(done["artifact"]) == "The answer."
    assert [file["path"] for file in done["verification"]["changed_files"]] == ["rules.md"]


@pytest.mark.parametrize(
    ("writing", "arguments", "words"),
    [
        (False, {"prompt": " "}, "missing or empty"),
        (False, {"prompt_file": "cart.py"}, "prompt or prompt_file, not both"),
        (False, {"system": "a", "system_file": "cart.py"}, "system or system_file, not both"),
        (False, {"resume": True, "conversation_id": "c"}, "resume or conversation_id, not both"),
        (False, {"timeout": 86401}, "up to 86400"),
        (False, {"timeout": "long"}, "must be a number"),
        (False, {"effort": "great"}, "must be one of"),
        (False, {"model": "--continue"}, "is no model"),
        (False, {"conversation_id": "-p"}, "is no conversation_id"),
        (False, {"promt": "x"}, "did you mean prompt"),
        (False, {"workspace": ".."}, "outside the root"),
        (False, {"workspace": "link"}, "outside the root"),
        (False, {"workspace": "cart.py"}, "is a file"),
        (False, {"workspace": "nowhere"}, "does not exist"),
        (False, {"system_file": "link/private.txt"}, "outside the root"),
        (False, {"system_file": "logo.png"}, "is not text"),
        (False, {"cleanup": True}, "needs writing on"),
        (False, {"save_artifact": True}, "needs writing on"),
        (True, {"save_artifact": True}, "behind a link"),
        (True, {"system_file": ".git/HEAD", "cleanup": True}, "never written"),
    ],
)
async def test_bad_arguments_are_tool_errors_in_json_too(project, agy, connect, writing, arguments, words):
    outside = project.root.parent / "outside"
    outside.mkdir()
    (outside / "private.txt").write_text("private")
    project.write({"cart.py": "", "logo.png": b"\x89PNG\0\0\0\r" * 9})
    for name in ("link", ".antigravity"):
        (project.root / name).symlink_to(outside)
    async with connect(*["--write"] * writing) as caller:
        text = await caller.refusal(
            "ask-antigravity", **{"prompt": "x", "result_format": "json", **arguments}
        )
    assert words in json.loads(text)["error"]["message"]
    assert agy.runs == []


async def test_generate_tests(shop, agy, connect):
    async with connect() as caller:
        await caller.record("generate-tests", file_path="cart.py", framework="unittest")
        assert "does not exist" in await caller.refusal("generate-tests", file_path="basket.py")
        assert "one source file" in await caller.refusal("generate-tests", file_path=".")
    (run,) = agy.runs
    assert "the file cart.py" in run["prompt"]
    assert "Use unittest." in run["prompt"]
    assert "cannot edit files" in run["prompt"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text('ab"\\\n é🙂', max_size=60), st.integers(1, 40), st.booleans())
def test_a_huge_line_keeps_its_other_fields_wherever_it_is_split(text, size, escaped):
    line = json.dumps({"response": text, "status": "SUCCESS"}, ensure_ascii=escaped).encode() + b"\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "_STRING_LIMIT", 24)
        lines = stream.Lines()
        (found,) = [each for at in range(0, len(line), size) for each in lines.feed(line[at : at + size])]
    data = json.loads(found)
    assert data["status"] == "SUCCESS"
    if data["response"] != text:
        # The cut may fall inside a character.
        assert data["response"].endswith("\ufdd0")
        assert text.startswith(data["response"][:-2])
