"""The hook's own failures, with no service behind it."""

import asyncio
import json
import signal
import socket
import subprocess
import sys

import pytest
from aiohttp import web

from sayso_bot.api.server import listening
from tests.hooks.kit import CLAUDE, GEMINI, SENT, denial, sent


@pytest.fixture
def down(terminal):
    """A port that is ours, and refuses."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        terminal.env["SAYSO_URL"] = f"http://127.0.0.1:{held.getsockname()[1]}"
        yield held


async def test_a_service_that_is_down_and_a_wrong_flag_deny_in_every_form(terminal, down):
    for case in SENT:
        for flags, cause in [([], "Cannot reach sayso"), (["--sorce", "x"], "--sorce")]:
            done = await terminal.run("hook", case[0], *flags, input=sent(case))
            assert done.code == 0 and cause in denial(case, done.out), case


async def test_bad_input_and_bad_settings_deny_with_their_cause(terminal, down):
    good = sent(GEMINI)
    for flags, text, env, code, cause in [
        ([], "", {}, 2, "not JSON"),
        ([], good[:-5], {}, 2, "not JSON"),
        ([], "[]", {}, 2, "not a JSON object"),
        ([], "[" * 100_000, {}, 2, "RecursionError"),
        ([], sent(GEMINI, hook_event_name="AfterTool"), {}, 2, "was sent AfterTool"),
        ([], sent(GEMINI, tool_input="ls"), {}, 0, "tool_input"),
        ([], "\ufeff" + good + "\r\n", {}, 0, "Cannot reach"),
        (["--timeout", "soon"], good, {}, 0, "like 90s"),
        (["--timeout", "0"], good, {}, 0, "like 90s"),
        (["--print-config"], good, {}, 2, "Remove --print-config"),
        (["--help"], good, {}, 2, "Remove --help"),
        (["--source"], good, {}, 0, "expected one argument"),
        (["--key-file", "lost"], good, {}, 0, "Cannot read the key"),
        ([], good, {"SAYSO_API_KEY": "“key”"}, 0, "Copy it again"),
        ([], good, {"SAYSO_URL": "sayso:3009"}, 0, "Write it like"),
    ]:
        done = await terminal.run("hook", "gemini", *flags, input=text, **env)
        assert done.code == code and cause in denial(GEMINI, done.out) and cause in done.err, cause


async def test_a_misspelt_host_is_denied_by_status_or_where_that_is_ignored_by_json(terminal, down):
    for words in (["claude"], []):
        done = await terminal.run("hook", *words, input=sent(CLAUDE))
        assert done.code == 2 and "command line is wrong" in done.err
    case = ("claude-code", "PermissionRequest")
    done = await terminal.run("hook", "claude", input=sent(case))
    assert done.code == 0 and "claude-code" in denial(case, done.out)


async def test_a_service_that_hangs_and_input_that_never_ends_are_denied(terminal, down):
    down.listen()
    waiting = await terminal.spawn("hook", "gemini", "--timeout", "1")
    hanging = await terminal.spawn("hook", "gemini", "--timeout", "1")
    hanging.stdin.write(sent(GEMINI).encode())
    hanging.stdin.close()
    for process in (waiting, hanging):
        assert "in time" in denial(GEMINI, await process.stdout.readline())
    hanging.send_signal(signal.SIGTERM)  # While it tries to withdraw.
    assert (await waiting.wait(), await hanging.wait()) == (2, 0)


async def test_only_a_reply_of_sayso_allows(terminal):
    whole = {"id": "run-1", "status": "approved", "reason": "", "edited": None}
    replies = [
        web.Response(text="OK"),
        web.json_response({}),
        web.json_response(whole | {"status": "fine"}),
        web.json_response(whole, status=500),
        web.json_response(whole, status=302, headers={"Location": "/"}),
    ]

    async def reply(_):
        return web.Response(status=current.status, body=current.body)

    site = web.Application()
    site.router.add_post("/host-calls", reply)
    async with listening(site, "127.0.0.1", 0) as url:
        for current in replies:  # noqa: B007
            done = await terminal.run("hook", "gemini", "--url", url, input=sent(GEMINI))
            assert "does not answer like sayso" in denial(GEMINI, done.out)


async def test_the_printed_settings_fail_closed_and_outlast_the_hook(terminal, down):
    for case, limit, closed in [
        (CLAUDE, 150, {"onFailure": "block"}),
        (("codex", "PreToolUse"), 150, {}),
        (("cursor", "preToolUse"), 150, {"failClosed": True}),
        (GEMINI, 150_000, {}),
    ]:
        flags = ["--source", "my rules", "--timeout", "2m", "--print-config"]
        (entry,) = json.loads((await terminal.run("hook", case[0], *flags)).out)["hooks"][case[1]]
        (hook,) = entry.get("hooks", [entry])
        assert hook.items() >= (closed | {"timeout": limit}).items()
        assert "--timeout 120s --source 'my rules'" in hook["command"]

        def shell(command, case=case):
            given = {"env": terminal.env, "input": sent(case).encode(), "capture_output": True}
            return asyncio.to_thread(subprocess.run, command, shell=True, **given)

        assert "Cannot reach" in denial(case, (await shell(hook["command"])).stdout)
        uninstalled = hook["command"].replace(sys.executable, str(terminal.folder / "gone"))
        assert (await shell(uninstalled)).returncode == 2


async def test_the_hook_loads_only_the_standard_library(terminal, down):
    async def loaded(*words):
        terminal.command = [sys.executable, "-X", "importtime", *words]
        lines = (await terminal.run(input=sent(GEMINI))).err.splitlines()
        return {x.rpartition("|")[2].strip().split(".")[0] for x in lines if "import time" in x}

    more = await loaded("-m", "sayso_bot", "hook", "gemini") - await loaded("-c", "import copy")
    assert more - sys.stdlib_module_names == {"sayso_bot"}
