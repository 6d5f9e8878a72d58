"""Runs a script on our machine and on the reference interpreter."""

import io

from sense_lang.errors import SenseError
from sense_lang.interpreter import Interpreter

from sayso.base.limits import Limits
from sayso.base.values import dumps, loads
from sayso.kinds.script.compiler import compile_script
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.machine import Machine, first_state


def reference(source):
    """What it prints, and whether it ends without an error."""
    printed = io.StringIO()
    try:
        Interpreter(stdout=lambda line: print(line, file=printed)).run_source(source)
    except SenseError:
        return printed.getvalue(), False
    return printed.getvalue(), True


def ours(source, *, reloading=False):
    """The same. With `reloading`, it is saved and reloaded after every instruction."""
    printed, limits = "", Limits()
    try:
        program = compile_script(source)
        code = loads(dumps(program.code))
        machine = Machine(code, first_state(program, {}, limits), limits)
        while not machine.ended:
            machine.run(1 if reloading else None)
            printed += machine.take_output()
            if reloading:
                machine = Machine(code, loads(dumps(machine.state)), limits)
            if not machine.tasks.ready and (needs := machine.needs()):
                timeouts = [number for number, need in needs.items() if need["type"] == "message"]
                if not timeouts:
                    return printed, not machine.state["error"]
                machine.meet(timeouts[0], None)
        machine.result()
    except ScriptError:
        return printed, False
    return printed, True
