"""Imports sayso once, and forks a process for each command that `fork_client.py` hands over.

The imports are nine tenths of what a command costs. The rest is as in any process: it has its own
pid, folder, environment and streams, takes signals, and gives a status.
"""

import atexit
import gc
import importlib
import marshal
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress

import pydantic

import sayso
import sayso_bot

LIBRARIES = (
    "alembic.command",
    "sqlalchemy.dialects.sqlite",
    "apscheduler.schedulers.asyncio",
    "genai_prices",
    "openai.resources.chat",
    "openai.resources.responses",
)


def preload():
    left_out = ("__main__", "frameworks", "notes_server", "trial_import")
    for package in (sayso, sayso_bot):
        for each in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not any(word in each.name for word in left_out):
                importlib.import_module(each.name)
    for name in LIBRARIES:
        importlib.import_module(name)
    build(pydantic.BaseModel)
    sayso_bot.starter.manifest()


def build(model):
    """sayso has pydantic wait with each model until its first use."""
    for each in model.__subclasses__():
        if each.__module__.startswith("sayso"):
            each.model_rebuild()
            build(each)
    sayso.kinds.script.parser._parser()  # Its tables take as long as the rest of a service's start.


def serve(listener):
    """Until standard input ends."""
    running = {}  # By a descriptor that is readable once the process has ended.
    while True:
        ready, _, _ = select.select([sys.stdin, listener, *running], [], [])
        if sys.stdin in ready:
            break
        for ended in running.keys() & ready:
            pid, client = running.pop(ended)
            tell(client, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            client.close()
            os.close(ended)
        if listener in ready:
            client, _ = listener.accept()
            request, streams, _, _ = socket.recv_fds(client, 2**20, 3)
            if not request:
                continue
            if (pid := os.fork()) == 0:
                become(streams, *marshal.loads(request))
            running[os.pidfd_open(pid)] = pid, client
            for each in streams:
                os.close(each)
            tell(client, pid)
    for pid, _ in running.values():
        os.kill(pid, signal.SIGKILL)
    os._exit(0)


def tell(client, number):
    with suppress(ConnectionError):
        client.send(b"%d" % number)


def become(streams, words, folder, environment, umask):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))
    sys.stdin, sys.stdout = (open(n, mode, closefd=False) for n, mode in enumerate("rw"))  # noqa: SIM115
    os.chdir(folder)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:], status = words, 0
    gc.enable()
    try:
        runpy.run_module("sayso_bot", run_name="__main__", alter_sys=True)
    except SystemExit as exit:
        status = exit.code or 0
    except BaseException:
        status = 1
        traceback.print_exc()
    # As the interpreter ends, except that it would go on to free every library's objects.
    threading._shutdown()
    atexit._run_exitfuncs()
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    gc.disable()
    preload()
    gc.freeze()
    serve(socket.socket(fileno=int(sys.argv[1])))
