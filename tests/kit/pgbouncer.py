"""The real PgBouncer before the test server. It also gives tests a password and TLS to pass."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.kit.postgres import SERVER

PROGRAM = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
needs_pgbouncer = pytest.mark.skipif(not (SERVER and PROGRAM), reason="needs pgbouncer")
PASSWORD = "Zq7#kX/w?v:9@Jm&t%"

_CERTIFY = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert "
    "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
)
_SETTINGS = """
[databases]
* = host={server.hostname} port={server.port} user={server.username}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
client_tls_sslmode = allow
client_tls_key_file = key
client_tls_cert_file = cert
log_connections = 0
log_disconnections = 0
pool_mode = {mode}
{more}
"""


def _prepare(folder, mode, more):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = _SETTINGS.format(server=urlsplit(SERVER), port=port, mode=mode, more=more)
    (folder / "settings").write_text(settings)
    (folder / "users").write_text(f'"app" "{PASSWORD}"\n')
    subprocess.run(_CERTIFY.split(), cwd=folder, check=True, capture_output=True)
    for path in (folder, folder / "key"):
        path.chmod(0o755)
    return port


@asynccontextmanager
async def pgbouncer(url, mode, more=""):
    """Gives the URL of the same database through it, and the file of its certificate."""
    with tempfile.TemporaryDirectory() as name:
        port = _prepare(Path(name), mode, more)
        user = ["-u", "nobody"] if os.getuid() == 0 else []
        process = await asyncio.create_subprocess_exec(
            PROGRAM, *user, "settings", cwd=name, stderr=subprocess.PIPE
        )
        try:
            while b"process up" not in (line := await process.stderr.readline()):
                assert line, "PgBouncer did not start"
            yield f"postgres://app:{PASSWORD}@127.0.0.1:{port}{urlsplit(url).path}", f"{name}/cert"
        finally:
            process.kill()
            await process.communicate()
