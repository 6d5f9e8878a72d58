"""The real command, with the starter's rules, behind the real service."""

import asyncio
import json
import signal

import pytest

from sayso.actions.gate import Gate
from sayso.base.limits import Limits
from sayso.config.documents import Document
from sayso_bot import starter
from tests.hooks.kit import CLAUDE, COMMAND, GEMINI, SENT, denial, sent
from tests.kit.definitions import APPROVER, FINANCE

CODING = Document(starter.folder() / "actions/coding.yaml").read(Limits())
EDITED = {"command": "rm -r build/tmp"}


@pytest.fixture
async def api(bot, terminal):
    await bot.up(actions=[CODING])
    api = await bot.api("run", actions=["coding__*"])
    terminal.env |= {"SAYSO_URL": bot.url, "SAYSO_API_KEY": api.token}
    return api


@pytest.fixture
def asking(bot, terminal, api):
    async def ask(case, *flags, source=("--source", "coding"), **more):
        """Returns the waiting hook, and its card."""
        before = len(bot.cards())
        process = await terminal.spawn("hook", case[0], *source, *flags)
        process.stdin.write(sent(case, **more).encode())
        process.stdin.close()
        while len(bot.cards()) == before:
            assert process.returncode is None, await process.stderr.read()
            await asyncio.sleep(0.01)
        return process, bot.cards()[-1]

    return ask


async def output(process):
    out, _ = await process.communicate()
    assert process.returncode == 0
    return out


def specific(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


ALLOW = {"permissionDecision": "allow", "permissionDecisionReason": "Approved in sayso."}


async def test_an_approval_allows_in_each_form_and_only_some_offer_an_edit(bot, asking):
    request = specific("PermissionRequest", decision={"behavior": "allow"})
    cursor = {"permission": "allow"}
    wanted = [specific("PreToolUse", **ALLOW), request, None, request, cursor, cursor, cursor]
    editable = [True, True, True, False, True, False, False, True]
    for case, allows, edits in zip(SENT, [*wanted, {"decision": "allow"}], editable, strict=True):
        process, card = await asking(case)
        assert (
            "rm -rf build" in card.content
            and ("Edit…" in json.dumps(card.blocks, ensure_ascii=False)) == edits
        )
        await bot.click("Approve", card=card)
        assert json.loads(await output(process) or "null") == allows, case


async def test_a_denials_reason_reaches_the_model(bot, asking):
    for case in SENT:
        process, _ = await asking(case)
        await bot.answer("Deny", text="Use make clean")
        assert "Use make clean" in denial(case, await output(process))


async def test_an_edit_goes_back_where_the_host_takes_one(bot, asking):
    updated = specific("PreToolUse", **ALLOW, updatedInput=EDITED)
    decision = {"behavior": "allow", "updatedInput": EDITED}
    for case, wanted in {
        CLAUDE: updated,
        ("claude-code", "PermissionRequest"): specific("PermissionRequest", decision=decision),
        ("codex", "PreToolUse"): updated,
        ("cursor", "preToolUse"): {"permission": "allow", "updated_input": EDITED},
        GEMINI: {"decision": "allow", "hookSpecificOutput": {"tool_input": EDITED}},
    }.items():
        process, card = await asking(case)
        await bot.click("Edit…", card=card)
        await bot.submit({"Command": EDITED["command"]})
        await bot.answer()
        assert json.loads(await output(process)) == wanted


async def test_an_edit_that_the_host_cannot_take_never_lets_the_original_run(bot, asking):
    process, _ = await asking(GEMINI, tool_input=EDITED | {"dir_path": "/"})
    await bot.answer(data={"dir_path": None})
    assert "removed dir_path" in denial(GEMINI, await output(process))

    await bot.me.secrets.set("crm", "a-stored-secret")
    process, _ = await asking(CLAUDE, tool_input=COMMAND | {"input": "a-stored-secret"})
    await bot.answer(data=EDITED)
    assert "in place of a secret" in denial(CLAUDE, await output(process))

    await asking(("cursor", "beforeShellExecution"))
    approver = await bot.api("answer", name="a", user=APPROVER)
    route = f"POST /questions/{(await bot.question()).id}/answer"
    assert "cannot be changed" in await approver(route, {"option": "Approve", "data": EDITED}, 400)


async def test_a_free_call_posts_nothing_and_leaves_the_hosts_own_rules(bot, terminal, api):
    for case, wanted in [
        (CLAUDE, None),
        (("codex", "PermissionRequest"), None),
        (("cursor", "preToolUse"), {"permission": "allow"}),
        (GEMINI, {}),
    ]:
        text = sent(case, tool_input={"command": "git status"})
        done = await terminal.run("hook", case[0], "--source", "coding", input=text)
        assert (done.code, json.loads(done.out or "null")) == (0, wanted)
    await bot.settle()
    assert not bot.slack.messages()


async def test_without_a_source_every_call_is_asked(bot, terminal, asking):
    terminal.env["SAYSO_API_KEY"] = (await bot.api("run", name="plain")).token
    process, card = await asking(CLAUDE, source=(), tool_name="MCP:read file", tool_input={})
    assert "Claude Code, in /repo" in card.content and "MCP:read file" in card.content
    await bot.click("Approve")
    assert json.loads(await output(process)) == specific("PreToolUse", **ALLOW)


async def test_a_signal_and_the_deadline_deny_and_withdraw_the_question(bot, asking):
    for how in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, None):
        process, _ = await asking(CLAUDE, "--timeout", "60" if how else "2")
        if how:
            process.send_signal(how)
        assert (how.name if how else "in time") in denial(CLAUDE, await output(process))
        assert not await bot.questions()
        assert "Withdrawn" in bot.cards()[-1].content


async def test_the_question_of_a_killed_hook_expires(bot, terminal, asking):
    process, _ = await asking(CLAUDE, "--timeout", "5m")
    await terminal.kill(process)
    await bot.later("6m")
    assert "Expired" in bot.card().content


async def test_a_waiting_hook_outlives_a_restart_of_the_service(bot, asking):
    process, _ = await asking(GEMINI)
    await bot.restart()
    await bot.answer()
    assert json.loads(await output(process)) == {"decision": "allow"}


async def test_a_wrong_key_or_source_denies_even_a_free_call(bot, terminal, api):
    other = (await bot.api("run", name="other")).token
    text = sent(CLAUDE, tool_name="Read", tool_input={"file_path": "a"})
    for key, source, cause in [
        ("", "coding", "SAYSO_API_KEY"),
        ("sayso_wrong", "coding", "SAYSO_API_KEY"),
        (other, "coding", "--action"),
        (api.token, "codng", "codng"),
        (api.token, "do", "kind: host"),
    ]:
        words = ["hook", "claude-code", "--source", source]
        done = await terminal.run(*words, input=text, SAYSO_API_KEY=key)
        assert cause in denial(CLAUDE, done.out)


async def test_rules_hide_a_tool_and_tighten_a_call_that_already_waits(bot, api):
    call = {"source": "coding", "tool": "Bash", "arguments": COMMAND}
    route = f"/host-calls/{(await api('POST /host-calls', call))['id']}"
    tools = {"Bash": {"approval": "strict"}, "Web*": {"hidden": True}}
    policies = {"strict": {"approvers": [FINANCE]}}
    await bot.up(actions=[CODING | {"tools": tools}], policies=policies)
    await bot.answer()
    assert (await api(f"GET {route}"))["status"] == "pending"
    await (await bot.api("run", name="other"))(f"DELETE {route}", expect=404)
    await bot.answer(who=FINANCE)
    assert (await api(f"GET {route}"))["status"] == "approved"
    assert "does not allow" in await api("POST /host-calls", call | {"tool": "WebFetch"}, 403)


FREE = [
    *("pwd", "ls", "ls -la src/app ../x", "git status", "git status -s", "git diff --stat main"),
    *("git diff HEAD~1 -- src/a.py", "git log --oneline -20 main..feature/x", "git show HEAD"),
    *("git branch -a", "git diff ."),
]
SMUGGLED = [
    *("; rm x", " && rm x", " || rm x", " | sh", " & rm x", "\nrm x", "\n", "\rrm x", "\trm"),
    *(" $(rm x)", " `rm x`", " <(rm x)", " ${IFS}x", " $X", " > x", " >> x", " 2>x", " < x"),
    *(" \\\nrm", " 'x'", ' "x"', " *", " ?", " {a,b}", " [a]", " (x)", " #", " !!", " ~", " =sh"),
    *("\u2028rm", "\u00a0x", "；rm", " --output=x", " --output x", " --out=x", " --ext-diff"),
    *(" -exec rm x", " -o x", "x"),
]
ASKED = [
    *(start + rest for start in ("pwd", "ls", "git diff", "git branch") for rest in SMUGGLED),
    *("", "rm -rf x", "rm x; git status", "rm x\ngit status", "X=1 git status", "find . -delete"),
    *("find . -exec rm {} +", "git -c core.pager=sh log", "git branch -D main", "git branch new"),
    *("git difftool", "git diff --no-index a b", "git diff /etc/passwd a", "git diff a/../../b c"),
    *("git log --show-signature", "git push", "./ls", "lsof"),
]


async def test_no_shell_is_smuggled_through_the_starters_free_list(api):
    async def status(command, tool="Bash"):
        call = {"source": "coding", "tool": tool, "arguments": {"command": command}}
        return (await api("POST /host-calls", call))["status"]

    for tool in ("Bash", "Shell", "run_shell_command"):
        assert [await status(each, tool) for each in ("ls", "ls; rm x")] == ["free", "pending"]
    listed = {"source": "coding", "tool": "Bash", "arguments": {"command": ["ls"]}}
    assert "Expected text" in await api("POST /host-calls", listed, 400)
    assert await status("ls", "mcp__x__Read") == "pending"

    gate = Gate.model_validate(CODING["tools"]["Bash"]["approval"])
    policies = {x: gate.judge({"input": {"command": x}}, Limits()) for x in FREE + ASKED}
    assert [command for command, policy in policies.items() if policy is None] == FREE
