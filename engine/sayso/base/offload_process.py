"""A helper process of `offload`. It reads a job as two lines of JSON, and answers with one."""

import importlib
import os
import resource
import signal
import sys
from contextlib import suppress

from sayso.base import errors
from sayso.base.values import Json, JsonObject, decode, encode

NO_MEMORY = 3
# A process that has grown this many times is ended, which gives its memory back.
_MOST_GROWTH = 3

is_helper = False


def serve() -> None:
    global is_helper
    is_helper = True
    jobs, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    most = _peak_memory() * _MOST_GROWTH
    try:
        for head in jobs:
            outcome = _perform(jobs.readline(), *decode(head))
            replies.write(encode([*outcome, _peak_memory() > most]) + b"\n")
            del outcome
            replies.flush()
    except MemoryError:
        os._exit(NO_MEMORY)
    except BrokenPipeError:  # The service has gone.
        os._exit(0)


def _perform(arguments: bytes, module: str, name: str, seconds: float, memory: int) -> Json:
    function = getattr(importlib.import_module(module), name)
    with suppress(ValueError):  # The system has a lower limit, or takes none.
        resource.setrlimit(resource.RLIMIT_AS, (memory, resource.getrlimit(resource.RLIMIT_AS)[1]))
    # It counts processor time, so a busy machine fails no job. The signal ends the process.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    result, error = None, None
    try:
        result = function(*decode(arguments))
    except MemoryError:
        raise
    except Exception as raised:
        error = _described(raised)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return result, error


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _described(error: Exception) -> JsonObject:
    if not isinstance(error, errors.SaysoError):
        return {"message": f"{type(error).__name__}: {error}"}
    kind = next(each for each in type(error).__mro__ if each.__module__ == errors.__name__)
    return {"kind": kind.__name__, "message": str(error), "fields": vars(error)}


def error_from(described: Json) -> Exception:
    if "kind" not in described:
        return RuntimeError(described["message"])
    kind, fields = getattr(errors, described["kind"]), described["fields"]
    if kind is errors.Invalid:
        problems = (each | {"at": tuple(each["at"])} for each in fields["problems"])
        return errors.Invalid([errors.Problem(**each) for each in problems])
    error: Exception = kind.__new__(kind, described["message"])
    vars(error).update(fields)
    return error
