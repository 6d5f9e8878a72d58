import re
from pathlib import Path

from hypothesis import strategies as st

from sayso.base.errors import LimitPassed
from sayso.base.limits import Limits
from sayso.base.values import dumps, loads
from sayso.kinds.script.compiler import compile_script
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.machine import Machine, first_state
from tests.fuzz.kit import ODD, fuzz

LIMITS, STEPS = Limits(), 300
WRITTEN = (Path(__file__).parents[1] / "kinds/script/programs.txt").read_text().split("\n---\n")
PROGRAMS = [re.findall(r'"[^"\n]*"|\w+|\n *|.', each) for each in WRITTEN]
WORDS = sorted({word for program in PROGRAMS for word in program}) + ODD


def mutated(words, dice):
    """Mostly a word for one of its own sort, so that most of them still compile."""
    words = list(words)
    for _ in range(dice.randint(1, 2)):
        at = dice.randrange(len(words))
        alike = [x for x in words if (x[0].isalnum() or x[0] == '"') == words[at][0].isalnum()]
        words[at] = dice.choice(alike if alike and dice.random() < 0.6 else WORDS)
    return "".join(words)


def outcome(source, reload_at):
    try:
        program = compile_script(source)
        machine = Machine(program.code, first_state(program, {}, LIMITS), LIMITS)
        machine.run(reload_at)
        code, state = loads(dumps([program.code, machine.state]))
        printed, machine = machine.take_output(), Machine(code, state, LIMITS)
        machine.take_output()
        machine.run(STEPS - reload_at)
    except (ScriptError, LimitPassed) as error:
        return str(error)
    return printed + machine.take_output()


@fuzz(st.builds(mutated, st.sampled_from(PROGRAMS), st.randoms(use_true_random=True)))
def test_a_script_gives_one_output_or_message_wherever_it_is_saved(source):
    assert outcome(source, 7) == outcome(source, 40)
