"""Each status occurs for its own cause."""

import json

import pytest

from truename.delegate.outcome import judge
from truename.delegate.stream import Transcript

FIELDS = {
    "status", "task_id", "conversation_id", "resume_latest", "workspace", "model", "exit_code",
    "elapsed_seconds", "response", "error", "denied_actions", "usage", "verification",
}  # fmt: skip


async def test_statuses_over_stdio(shop, agy, over_stdio):
    async with over_stdio() as caller:
        agy.plan(["print", "a banner"], ["print", '{"event":"new"}'], ["say", "Fo", "ur."], ["result"])
        good = await caller.ask("2 + 2?")
        assert good.keys() >= FIELDS
        assert (good["status"], good["response"], good["exit_code"]) == ("succeeded", "Four.", 0)
        assert (good["workspace"], good["model"]) == (str(shop.root), "gemini-3.8-flash-high")
        assert good["usage"]["total_tokens"] == 150
        assert good["error"] is None

        agy.plan(["say", "Half of it."], ["exit", 139, "Segmentation fault"])
        crashed = await caller.ask()
        assert (crashed["status"], crashed["response"], crashed["exit_code"]) == (
            "partial",
            "Half of it.",
            139,
        )
        assert "Segmentation fault" in crashed["error"]["message"]
        assert len(agy.runs) == 2, "it was run again"

        agy.plan(["say", "I will run the tests."], ["run", "pytest"])
        denied = await caller.ask()
        assert (denied["status"], denied["exit_code"], denied["error"]["code"]) == ("failed", 0, "denied")
        assert denied["denied_actions"] == [{"action": "command", "display_name": "RunCommand"}]
        assert denied["response"] == "I will run the tests."

        agy.plan(signed_out=True)
        signed_out = await caller.ask()
        assert (signed_out["status"], signed_out["error"]["code"]) == ("failed", "not_signed_in")

        agy.plan(["no_quota"])
        spent = await caller.ask()
        assert (spent["status"], spent["error"]["code"]) == ("failed", "quota")
        assert spent["error"]["resets_in"] == "51h38m33s"

        agy.plan(["say", "So far."], ["wait", "for ever"])
        # The time limit runs from the start, so a slow machine needs a longer one to get that far.
        for seconds in (3, 12, 48):
            if (late := await caller.ask(timeout=seconds))["response"]:
                break
        assert (late["status"], late["response"]) == ("timed_out", "So far.")
        assert late["conversation_id"]

        for record, is_error in (
            (good, False),
            (crashed, False),
            (denied, True),
            (spent, True),
            (late, True),
        ):
            text, failed = await caller.text("task-status", task_id=record["task_id"])
            assert failed is is_error
            assert text.startswith(f"{record['status']}: task {record['task_id']}")
            assert record["response"] in text


async def test_a_retired_model_gets_the_current_list(shop, connect):
    async with connect() as caller:
        text = await caller.refusal("ask-gemini", prompt="Hello", model="gemini-2-pro")
    assert text.startswith("failed")
    assert "(bad_model)" in text
    assert "gemini-3.8-flash-high, gemini-3.8-flash-medium" in text


async def test_an_old_agy_gets_no_task(shop, agy, connect):
    agy.plan(["say", "Hello"], ["result"], version="1.4.11")
    async with connect() as caller:
        assert (await caller.ask())["error"]["code"] == "too_old"
        assert "1.5.2 or later" in await caller.refusal("check-quota")
    assert agy.runs == []


def result(**fields):
    return {"event": "result", "result": {"status": "SUCCESS", "response": "", **fields}}


def step(**fields):
    return {"event": "step_update", "step_update": {"step_index": 1, **fields}}


EXPIRED = 'AGY_ERROR: {"short_error": "Authentication expired.", "status": "UNAUTHENTICATED"}'
OVERLOADED = 'warning: an MCP server has no API key\nAGY_ERROR: {"short_error": "Overloaded"}'


@pytest.mark.parametrize(
    ("events", "errors", "code", "expected"),
    [
        ([result(response="Yes")], "warning: no API key for a plugin", 0, ("succeeded", None)),
        ([result(response="Yes", denied_actions=["command"])], "", 0, ("succeeded", None)),
        ([result(response="RESOURCE_EXHAUSTED is a code")], "", 0, ("succeeded", None)),
        ([], "", 0, ("failed", "agy_failed")),
        ([result(response=" \n")], "", 0, ("failed", "no_answer")),
        ([step(text_delta="Yes"), result()], "", 0, ("partial", "no_answer")),
        ([step(step_type="user_input", text_delta="Echo")], "", 1, ("failed", "agy_failed")),
        ([result(response="Yes")], "", 3, ("partial", "agy_failed")),
        ([result(response="Yes", status="INTERRUPTED")], "", 0, ("partial", "agy_failed")),
        ([result(response="Yes", finished_reason="error")], "", 0, ("partial", "agy_failed")),
        ([result(response="Some", finished_reason="print_timeout")], "", 0, ("timed_out", "timeout")),
        ([], "[agy] print timeout after 5s", 3, ("timed_out", "timeout")),
        ([], EXPIRED, 3, ("failed", "not_signed_in")),
        ([], "GEMINI_API_KEY is not set", 1, ("failed", "not_signed_in")),
        ([], OVERLOADED, 3, ("failed", "agy_failed")),
        ([], "Your AI credits balance is too low to continue.", 3, ("failed", "quota")),
        ([{"event": "result", "result": 3}, {"event": ["x"]}, [1]], "", 0, ("failed", "agy_failed")),
    ],
)
def test_exit_0_alone_is_not_success(events, errors, code, expected):
    transcript = Transcript()
    for event in events:
        transcript.read_line(json.dumps(event))
    transcript.read_error_line(errors)
    status, error = judge(transcript, code, 5)
    assert (status, error and error["code"]) == expected
