"""`sayso run FILE.sns`: the script machine alone, with no database and no registered actions."""

import sys
import time
from pathlib import Path
from typing import Any

from sayso.base.errors import Invalid, Problem, SaysoError
from sayso.base.limits import Limits
from sayso.kinds.script.compiler import Program, compile_script
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.machine import Machine, first_state


def run_file(path: Path, typed: dict[str, str]) -> None:
    limits = Limits()
    try:
        limits.check("definition_bytes", path.stat().st_size, "The file has too many bytes")
        source = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not UTF-8. Save it as UTF-8.") from None
    try:
        program = compile_script(source)
        for name, line in program.actions.items():
            fix = f"Put the file into config/workflows, and run: sayso run {path.stem}"
            raise ScriptError(
                f"{name} is a registered action, whose gate needs the service. {fix}", line
            )
        _drive(
            Machine(
                program.code, first_state(program, _input(path, program, typed), limits), limits
            )
        )
    except ScriptError as fault:
        raise Invalid([Problem(fault.cause, source=f"{path}:{fault.line}")]) from None


def _input(path: Path, program: Program, typed: dict[str, str]) -> dict[str, Any]:
    if not typed and "input" not in program.names:
        return {}
    from sayso.config.documents import open_document
    from sayso.language.schemas import closed, conform, from_typed

    schema = open_document(path).read(Limits()).get("inputs")
    given = from_typed(typed, schema)
    return conform(given, closed(schema), Limits()) if schema else given


def _drive(machine: Machine) -> None:
    deadlines: dict[str, float] = {}
    while not machine.ended:
        try:
            machine.run()
        finally:
            print(end=machine.take_output(), flush=True)
        needs, now = machine.needs(), time.monotonic()
        deadlines = {n: deadlines.get(n, now + x.get("seconds", 0)) for n, x in needs.items()}
        if machine.ended or not needs:
            continue
        number = min(deadlines, key=deadlines.__getitem__)
        if machine.tasks.ready and deadlines[number] > now:
            continue
        time.sleep(max(0, deadlines[number] - now))
        if (need := needs[number])["type"] != "question":
            machine.meet(number, _ask_model(need) if need["type"] == "model" else None)
        elif (answer := _prompt(need)) is not None:
            machine.meet(number, answer)
        elif machine.state["error"]:
            raise ScriptError(**machine.state["error"])
        else:
            for each in needs.values():
                print(f"Left waiting for an answer: {each['text']}", file=sys.stderr)
            return
    machine.result()


def _prompt(question: dict[str, Any]) -> str | None:
    options = {each.casefold(): each for each in question["options"]}
    listed = "/".join(options.values())
    while sys.stdin.isatty():
        hint = "" if listed in question["text"] else f" ({listed})"
        print(f"{question['text']}{hint} ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            break
        if not options or line.strip().casefold() in options:
            return str(options.get(line.strip().casefold(), line.strip()))
    return None


def _ask_model(need: dict[str, Any]) -> str:
    import asyncio

    from sayso.actions.models.base import ModelSettings, Prompt
    from sayso.actions.models.openai import OpenAIModel
    from sayso.base.specs import parse
    from sayso.config.config import SETTINGS_FILE
    from sayso.config.documents import Document
    from sayso.config.settings import Settings
    from sayso.records.transcript import Message
    from sayso_bot.environment import Environment

    async def ask() -> str:
        environment, request = Environment.read(), dict(need["request"])
        settings, document = ModelSettings(), Document(environment.sayso_config / SETTINGS_FILE)
        if document.path.exists():
            with document.blamed():
                settings = parse(Settings, document.read(Limits())).model
        model = OpenAIModel(environment.openai_api_key, environment.openai_base_url)
        prompt = Prompt(messages=[Message(role="user", text=request.pop("prompt"))], **request)
        try:
            async with asyncio.timeout(Limits().model_seconds):
                return (await model.complete(prompt, settings, None)).reply.whole_text()
        finally:
            await model.close()

    try:
        return asyncio.run(ask())
    except (SaysoError, TimeoutError) as error:
        raise ScriptError(str(error) or "The model gave no reply in time.", need["line"]) from None
