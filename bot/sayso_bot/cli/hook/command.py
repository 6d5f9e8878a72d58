"""Answers a coding agent's hook.

Every host runs the tool when its hook crashes or takes too long. So each way out of here is an
answer, and each failure is a denial.
"""

import argparse
import json
import os
import re
import select
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from sayso_bot.cli.hook.hosts import HOSTS, Event, HookFailed, Host, JsonObject, Verdict, read_json
from sayso_bot.cli.hook.service import HostCall

_BLOCKS = 2
"""The exit status that every host takes as a denial, before a tool runs."""
_INPUT_SECONDS, _WITHDRAW_SECONDS, _HOST_MARGIN_SECONDS = 10, 3, 30
_PRINTED_SECONDS, _LONGEST_SECONDS = 570, 7 * 86_400
_LARGEST_INPUT = 16 * 2**20
_PRINTING = {"-h", "--help", "--print-config"}
_MASK = "[secret]"
_SIGNALS = (signal.SIGALRM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)


class _Stopped(BaseException):
    """By a signal or the alarm. No handler of ordinary errors may swallow it."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise HookFailed(f"The hook's command line is wrong: {message}.")


def _parser() -> _Parser:
    about = "Ask sayso before a coding agent's tool runs. Every failure is a denial."
    parser = _Parser(prog="sayso hook", description=about, allow_abbrev=False)
    add = parser.add_argument
    add("host", choices=HOSTS, type=str.lower)
    add("--source", metavar="NAME", help="A `kind: host` file. Without it, every call is asked.")
    add("--timeout", metavar="DURATION", type=_seconds, help="Deny after this long, such as 10m.")
    add("--requested-by", metavar="USER", help="Whose agent it is. They cannot answer.")
    add("--url", help="The service. By default, SAYSO_URL.")
    add("--key-file", metavar="PATH", type=_absolute, help="Read in place of SAYSO_API_KEY.")
    add("--print-config", action="store_true", help="Print the host's settings for this hook.")
    return parser


def _seconds(text: str) -> int:
    found = re.fullmatch(r"(\d{1,7}) ?([smhd]?)", text.strip().lower())
    seconds = int(found[1]) * {"m": 60, "h": 3_600, "d": 86_400}.get(found[2], 1) if found else 0
    if not 0 < seconds <= _LONGEST_SECONDS:
        raise argparse.ArgumentTypeError(f"write {text!r} like 90s, 10m or 2h, up to 7d")
    return seconds


def _absolute(path: str) -> Path:
    return Path(path).expanduser().absolute()


def run_hook(words: list[str]) -> int:
    """Returns the exit status."""
    hook = _Hook(words)
    try:
        try:
            _stop_on_signals()
            verdict = hook.decide()
        finally:
            _ignore_signals()
    except SystemExit:  # It printed its help or the settings.
        sys.stdout.flush()
        return 0
    except BaseException as error:
        known = isinstance(error, HookFailed | _Stopped)
        cause = str(error) if known else f"The hook failed with {error!r}."
        verdict = Verdict(False, f"Not run, because sayso has not approved it. {cause}")
    status = hook.answer(verdict)
    with suppress(BaseException):
        try:
            _stop_on_signals()
            signal.alarm(_WITHDRAW_SECONDS)
            if hook.call:
                hook.call.withdraw()
        finally:
            _ignore_signals()
    return status


def _stop_on_signals() -> None:
    def stop(number: int, _: object) -> NoReturn:
        _ignore_signals()
        if number == signal.SIGALRM:
            raise _Stopped("No answer came in time.")
        raise _Stopped(f"The hook was stopped by {signal.Signals(number).name}.")

    for each in _SIGNALS:
        signal.signal(each, stop)


def _ignore_signals() -> None:
    signal.alarm(0)
    for each in _SIGNALS:
        signal.signal(each, signal.SIG_IGN)


class _Hook:
    def __init__(self, words: list[str]) -> None:
        self.words = words
        # Known apart from the flags, so that a wrong one is denied in the host's own form.
        self.host = next((HOSTS[each] for each in map(str.lower, words) if each in HOSTS), None)
        self.event: Event | None = None
        self.call: HostCall | None = None

    def decide(self) -> Verdict:
        signal.alarm(_INPUT_SECONDS)
        # These end with status 0, which a host would take as leave to run the tool.
        if (printing := _PRINTING.intersection(self.words)) and _was_sent_a_call():
            raise HookFailed(f"Remove {min(printing)} from the hook's command.")
        try:
            options = _parser().parse_args(self.words)
        except HookFailed:
            with suppress(HookFailed, _Stopped):
                self._read()
            raise
        host = self.host = HOSTS[options.host]
        if options.print_config:
            _print_settings(host, options)
            raise SystemExit
        seconds = options.timeout or host.seconds
        signal.alarm(min(seconds, _INPUT_SECONDS))
        sent, event = self._read()
        signal.alarm(seconds)
        tool, arguments = event.call(sent)
        folder = f", in {sent['cwd']}" if sent.get("cwd") else ""
        call = {
            "source": options.source,
            "tool": tool,
            "arguments": arguments,
            "where": host.title + folder,
            "editable": event.takes_edits,
            "requested_by": options.requested_by or sent.get("user_email") or None,
            "expire_after": f"{seconds + _WITHDRAW_SECONDS}s",
        }
        self.call = HostCall(options.url, _key(options.key_file), call)
        return _as_the_host_can_run_it(self.call.decide(), arguments, event)

    def _read(self) -> tuple[JsonObject, Event]:
        if os.isatty(0):
            raise HookFailed("A coding agent runs this command. To set it up, add --print-config.")
        with open(0, "rb", closefd=False) as stream:
            text = stream.read(_LARGEST_INPUT + 1)
        if len(text) > _LARGEST_INPUT:
            raise HookFailed("The call is larger than 16 MiB.")
        sent = read_json(text, "The hook's input")
        hosts = [self.host] if self.host else HOSTS.values()
        events = {name: event for host in hosts for name, event in host.events.items()}
        name = str(sent.get("hook_event_name") or _likely_event(sent, list(events)))
        if name not in events:
            raise HookFailed(f"This hook answers {', '.join(events)}, and was sent {name}.")
        self.event = events[name]
        return sent, self.event

    def answer(self, verdict: Verdict) -> int:
        """A host reads the JSON after status 0, and the standard error after status 2."""
        usual = next(iter(self.host.events.values())) if self.host else None
        with suppress(OSError):
            if not verdict.allowed:
                _write(2, verdict.reason)
        try:
            if (event := self.event or usual) and (output := event.answer(verdict)) is not None:
                _write(1, json.dumps(output))
        except OSError:
            return _BLOCKS
        # Where the host or the event is unknown, so is the right form of the JSON.
        sure = self.event and (self.host or self.event.ignores_status)
        return 0 if sure else _BLOCKS


def _as_the_host_can_run_it(verdict: Verdict, sent: JsonObject, event: Event) -> Verdict:
    """A denial, if the host would run something other than what was approved."""
    if (edited := verdict.edited) is None:
        return verdict
    if event.merges_edits and (removed := sorted(sent.keys() - edited.keys())):
        cause = f"an approver removed {', '.join(removed)}"
    elif any(x != sent.get(name) and _MASK in json.dumps(x) for name, x in edited.items()):
        cause = f"an approver edited it, and sayso keeps {_MASK} in place of a secret in it"
    else:
        return verdict
    return Verdict(False, f"Not run: {cause}. Call it again with: {json.dumps(edited)}")


def _was_sent_a_call() -> bool:
    waiting = not os.isatty(0) and select.select([0], [], [], 0.2)[0]
    return bool(waiting) and b"{" in os.read(0, 8)


def _likely_event(sent: JsonObject, events: list[str]) -> str:
    """For input that does not name its event."""
    if "beforeShellExecution" in events and "tool_name" not in sent:
        return "beforeShellExecution"
    if "beforeMCPExecution" in events and isinstance(sent.get("tool_input"), str):
        return "beforeMCPExecution"
    return events[0]


def _write(descriptor: int, line: str) -> None:
    """Past `sys.stdout`, whose failure to flush at exit would change the status."""
    with open(descriptor, "wb", closefd=False) as stream:
        stream.write(f"{line}\n".encode(errors="replace"))


def _key(file: Path | None) -> str:
    """Never from `.env`: the hook runs in the agent's folder, which the agent writes to."""
    try:
        key = file.read_text("utf-8-sig") if file else os.environ.get("SAYSO_API_KEY", "")
    except OSError as error:
        raise HookFailed(f"Cannot read the key in {file}: {error.strerror}.") from None
    return key.strip()


def _print_settings(host: Host, options: argparse.Namespace) -> None:
    seconds = options.timeout or _PRINTED_SECONDS
    # By its whole path, since a host's PATH is often not the terminal's.
    script = Path(sys.argv[0]).absolute()
    program = [sys.executable, "-Pm", "sayso_bot"] if script.suffix == ".py" else [str(script)]
    words = [*program, "hook", options.host, "--timeout", f"{seconds}s"]
    for name in ("source", "requested_by", "url", "key_file"):
        if (value := getattr(options, name)) is not None:
            words += [f"--{name.replace('_', '-')}", str(value)]
    # The shell denies for a hook that cannot start, or is killed.
    command = f"{shlex.join(words)} || exit {_BLOCKS}"
    _write(2, f"Add this to {host.file}:")
    _write(1, json.dumps(host.settings(command, seconds + _HOST_MARGIN_SECONDS), indent=2))
