"""Stands in for `sayso`: has `fork_server.py` run the command, and ends as that ended.

Its arguments are the server's socket, and then the command's words.
"""

import _socket  # `socket` would double the time that this takes.
import marshal
import os
import sys

address, *words = sys.argv[1:]
pid_pipe = os.environ.pop("SAYSO_TEST_PID_PIPE", None)
request = marshal.dumps((words, os.getcwd(), dict(os.environ), os.umask(0)))  # noqa: PTH109
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))

server = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
server.connect(address)
server.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
pid = server.recv(20)
if pid_pipe:
    os.write(int(pid_pipe), pid)
    os.close(int(pid_pipe))
os.close(0)  # Or a writer would not notice that the command has closed it.
if (status := int(server.recv(20))) < 0:
    os.kill(os.getpid(), -status)
os._exit(status)
