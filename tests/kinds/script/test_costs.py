"""Nothing can interrupt an instruction, so each is charged by size, and bounded."""

import pytest

from sayso.base.limits import Limits
from sayso.kinds.script.compiler import compile_script
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.heap import CELL
from sayso.kinds.script.machine import Machine, first_state

SIZE = 2**16
INPUT = {"text": "1" * SIZE, "same": "1" * SIZE, "keyed": {"1" * SIZE: 1}, "too": {"1" * SIZE: 1}}
SHARED = "a = [1]\nb = [1]\nfor n in range(60):\n    a = [a, a]\n    b = [b, b]\n"


def ran(source):
    program, limits = (
        compile_script(f"from actions import refund\n{source}"),
        Limits(script_bytes=2**20),
    )
    machine = Machine(program.code, first_state(program, INPUT, limits), limits)
    while machine.tasks.ready:
        machine.run()
    return machine


@pytest.mark.parametrize(
    "line",
    [
        "input.text == input.same",
        "input.keyed == input.too",
        "input.keyed[input.text]",
        "has(input, input.text)",
        "float(input.text)",
        "str(input.keyed)",
        "m.recall(input.text)",
        "refund(note: input.text)",
        'pause("Which?", [input.text])',
        'inference("mock", response_template: input.text).ask("")',
        'inference("mock", input.text).ask',
    ],
)
def test_reading_a_long_text_is_charged_by_its_length(line):
    before = "memory m\ninput\n"
    assert ran(before + line).state["steps"] - ran(before).state["steps"] >= SIZE // CELL


@pytest.mark.parametrize(
    "source",
    [
        SHARED + "a == b",
        SHARED + "str(a)",
        SHARED + "refund(rows: a)",
        f"print({', '.join(['input.text'] * 20)})",
        f"refund({', '.join(f'n{n}: input.text' for n in range(20))})",
        "n = 2\nfor x in range(12): n = n * n\nlen(range(n, n + 10000))",
    ],
    ids=range(6),
)
def test_one_instruction_handles_no_more_than_the_script_may_hold(source):
    with pytest.raises(ScriptError, match=r"limits\.script_bytes"):
        ran(source)


async def test_an_input_or_a_result_that_a_script_cannot_hold_fails_it(rig):
    async def rows():
        return [0] * 5_000

    both = "from actions import rows\nasync tool get(): rows()\n[get(), get(), input]"
    await rig.up({"name": "flow", "script": both}, actions=[rows], limits={"script_bytes": 200_000})
    for run in (await rig.start(), await rig.start(rows=[0] * 5_000)):
        assert run.status == "failed"
        assert "limits.script_bytes" in run.error
