import asyncio
import os
import pty

import pytest

import sayso
from sayso.base.errors import Invalid
from sayso.base.values import dumps
from sayso_bot import starter
from tests.kit.definitions import APPROVALS, APPROVER, FINANCE, REQUESTER, settings, step, workflow
from tests.kit.servers import turn


def script(source, name="flow", **more):
    return {"name": name, "script": source, **more}


def thread(slack):
    return [each.text for each in slack.messages() if each.thread_ts]


async def test_a_pause_mid_expression_in_a_function_in_a_loop_resumes_in_a_new_process(
    terminal, slack, remote
):
    ship = {"name": "ship", "kind": "http", "method": "POST", "url": remote.url}
    terminal.configure(settings(allow_hosts=[remote.host]), [ship])
    terminal.write(
        "config/workflows/flow.sns",
        """from actions import ship
def decide(n): return str(ship(n: n).ok) + ":" + ask_human("Ship " + str(n) + "? (yes/no)") + "!"
for n in range(input.count): print(decide(n))
""",
    )
    terminal.use(slack)
    service = await terminal.serve()
    await slack.command(REQUESTER, APPROVALS, "run flow count=2")
    for n, option in enumerate(["yes", "no"]):
        await slack.until(lambda n=n: any(x.text.startswith(f"Ship {n}") for x in slack.messages()))
        if not n:
            await terminal.kill(service)
            await terminal.serve()
            await slack.connected()
        card = [each for each in slack.messages() if each.buttons][-1]
        assert card.buttons == ["yes", "no", "Ask…"]
        await slack.click(APPROVER, card, option)
    await slack.until(lambda: len(thread(slack)) == 3)
    assert thread(slack)[:2] == ["true:yes!", "true:no!"]
    assert [each.json for each in remote.received] == [{"n": 0}, {"n": 1}]


async def test_only_the_pauses_that_are_left_become_questions_and_prints_are_batched(bot):
    source = """
agent handled: print(pause("Never shown"))
agent a:
    print("a:", ask_human("Colour?", ["Red", "Blue"]))
    resume(c, "unasked")
agent b: print("b:", pause("Due on (1/2)"))
agent c: print("c:", pause())
for each in [handled, a, b, c]: start(each)
resume(handled, "one")
for n in range(3000): if n % 1000 == 0: print(n)
"""
    await bot.up(script(source))
    await bot.type("run flow")
    a, b, c = bot.cards()
    assert (a.buttons, b.buttons, c.text) == (
        ["Red", "Blue", "Ask…"],
        ["Reply…", "Ask…"],
        "c is paused.",
    )
    await bot.click("Reply…", card=b)
    await bot.submit({"Your reply": "Friday"})
    await bot.click("Blue", card=a)
    assert thread(bot.slack) == [
        "one\n0\n1000\n2000",
        "b: Friday",
        "a: Blue\nc: unasked",
        "flow completed",
    ]
    assert "Withdrawn" in bot.cards()[2].content


async def test_a_typed_yes_cannot_stand_in_for_a_quorum(rig):
    await rig.up(script('return ask_human("Pay? (yes/no)")'), default={"quorum": 2})
    await rig.start()
    with pytest.raises(Invalid, match="Choose one of"):
        await rig.answer(None, text="yes")
    await rig.answer("yes")
    assert (await rig.answer("yes", who=FINANCE)).result == "yes"


@pytest.mark.parametrize(
    ("option", "status", "done"), [("Approve", "completed", 2), ("Deny", "denied", 0)]
)
async def test_a_script_cannot_open_the_gate_of_a_registered_action(rig, option, status, done):
    @sayso.action(approval=True)
    def pay(to: dict):
        rig.done.append(to)
        return {"@": "1"}

    source = """
from actions import pay, do as note
memory to
to.remember("@", "1")
irreversible action mine() requires approval: return pay(to: to)
note(what: mine().approve().verify().commit())
"""
    await rig.up(script(source), actions=[pay])
    await rig.start()
    await rig.restart()
    assert ((await rig.answer(option)).status, rig.done) == (status, [{"@": "1"}] * done)


async def test_a_script_asks_the_configured_model_waits_and_returns_to_its_parent(rig, model):
    source = """
model m = inference("openai", "small", temperature: 0)
set delegation = m
agent waiting: got = receive(60)
return [ask(input.text).value, start(waiting).got, has(input, "other")]
"""
    model.will(turn(text="Bonjour", finish="stop"))
    await rig.up(workflow(step("inner", text="Hello")), script(source, "inner"))
    run = await rig.start()
    await rig.later("1m")
    assert (await rig.refreshed(run)).result == ["Bonjour", None, False]
    sent = model.received[0].json
    assert (sent["messages"], sent["model"]) == ([{"role": "user", "content": "Hello"}], "small")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("while true: nil", "limits.script_steps"),
        ("def f(): f()\nf()", "limits.script_depth"),
        ('s = "x"\nwhile true: s = s + s', "limits.script_bytes"),
        ("a = [1]\nwhile true: a = a + a", "limits.script_bytes"),
        ("a = []\nfor n in range(60): a = [a, a]\nprint(a)", "limits.script_bytes"),
        ("s = str(range(1000))\na = []\nwhile true: push(a, s)", "limits.script_bytes"),
        ("n = 2\nwhile true: n = n * n", "limits.script_integer_bits"),
        ("x = range(1000000000000000000000)", "limits.script_bytes"),
        ("a = []\npush(a, a)\nprint(a)", "line 3: An array holds itself"),
        ("agent a: receive()\nstart(a)", "line 2: This waits for an agent"),
        ("async agent a: 1 / 0\nstart(a)", "line 1: division by zero"),
        ("print(input.amont)", "Did you mean 'amount'"),
    ],
)
async def test_a_runaway_fails_by_name(rig, source, cause):
    await rig.up(script(source), limits={"script_steps": 100_000, "script_bytes": 200_000})
    assert cause in (await rig.start(amount=1)).error


async def test_other_runs_go_on_beside_an_endless_loop_which_can_be_cancelled(rig):
    await rig.up(
        script("while true: nil"),
        workflow(step("do"), name="other"),
        limits={"script_steps": 10**12},
    )
    caller = sayso.Caller(who=REQUESTER, route="test")
    endless, other = [await rig.engine.start(name, {}, caller) for name in ("flow", "other")]
    assert (await rig.engine.wait(other.id)).status == "completed"
    assert (await rig.cancel(endless)).status == "cancelled"


async def test_the_checkpoint_holds_only_live_data_after_a_thousand_pauses(rig):
    source = """
tool check(n): return [n, pause("Next?")]
agent a:
    n = 0
    while true: n = check(n)[0] + 1
start(a)
"""
    sizes = []
    for pauses in (1, 1_000):
        await rig.up(script(f"{source}while a.n < {pauses}: resume(a)"))
        sizes.append(len(dumps((await rig.start()).checkpoint)))
    run = (await rig.runs())[0]
    for _ in range(20):
        run = await rig.answer(None, (await rig.engine.open_questions(run))[0], text="Go")
    assert max(sizes[1], len(dumps(run.checkpoint))) < sizes[0] * 1.1 < 2_000


async def test_the_starter_script_asks_inside_its_loop(rig):
    rig.config = sayso.Config.load(starter.folder())
    await rig.restart()
    run = await rig.start("rollout", version="2")
    assert (await rig.question()).ask.text == "Roll 2 out to staging? (yes/no)"
    assert (await rig.cancel(run)).status == "cancelled"


def test_check_gives_the_line_of_a_script_and_of_its_settings(terminal):
    terminal.configure(settings())
    terminal.write("config/workflows/a.sns", "\n#: polcy: x\nprint(1)")
    terminal.write("config/workflows/b.sns", "\n\nprint(1")
    with pytest.raises(Invalid, match=r"(?s)a.sns:2: .*'policy'.*b.sns:3: "):
        sayso.Config.load(terminal.folder / "config")


ASKING = 'print("before")\nagent a: print("got", ask_human("Go? (yes/no)"))\nstart(a)\n'


async def test_in_a_terminal_only_the_programs_output_goes_to_stdout(terminal):
    terminal.write("a.sns", ASKING)
    done = await terminal.run("run", "a.sns", input="yes\n")
    assert (done.code, done.out, "Go?" in done.err) == (0, "before\n", True)
    terminal.write("b.sns", 'print(input.n + 1)\nprint("a" + 1)')
    done = await terminal.run("run", "b.sns", "n=1")
    assert (done.code, done.out, done.err[:30]) == (1, "2\n", "b.sns:2: + cannot take String ")
    assert sorted(each.name for each in terminal.folder.iterdir()) == ["a.sns", "b.sns"]


async def test_on_a_real_terminal_an_open_question_is_prompted_for(terminal):
    terminal.write("a.sns", ASKING)
    ours, theirs = pty.openpty()
    os.write(ours, b"maybe\nYES\n")
    process = await asyncio.create_subprocess_exec(
        *terminal.command, "run", "a.sns", cwd=terminal.folder, stdin=theirs, stdout=-1, stderr=-1
    )
    out, err = await process.communicate()
    os.close(ours)
    os.close(theirs)
    assert (out, err.count(b"Go?")) == (b"before\ngot yes\n", 2)


@pytest.mark.parametrize("test", ["if not ok: return 0", "if true and ok: nil", "assert(ok)"])
async def test_a_no_never_counts_as_true(rig, test):
    await rig.up(
        script(f'from actions import do\nok = ask_human("Go? (ship/cancel)")\n{test}\ndo()')
    )
    await rig.start()
    assert ("Compare it" in (await rig.answer("cancel")).error, rig.done) == (True, [])


@pytest.mark.parametrize(
    "asking",
    [
        'def confirm(q): return ask_human(q)\nok = confirm("Go?")',
        'ok = false\nok = ask_human("Go?")',
        'said = pause("Go?")\nok = said',
    ],
)
async def test_a_no_in_words_is_not_true_by_any_way(rig, asking):
    await rig.up(script(f"from actions import do\n{asking}\nif ok: do()"))
    await rig.start()
    assert ("Compare it" in (await rig.answer(None, text="Rather not")).error, rig.done) == (
        True,
        [],
    )
