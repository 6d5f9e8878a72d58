"""Whether an exception from a Python action leaves open that its work was done.

Needless doubt costs a question, and misplaced certainty a second payment. So an installed
library's error means doubt unless it is known to be a refusal, and one such error anywhere in
the chain decides.
"""

import asyncio
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pydantic

from sayso.base.errors import OutcomeUnknown, ResultLost, SaysoError
from sayso.base.loaded_types import loaded_types

_LOCAL = (
    FileExistsError,
    FileNotFoundError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
)
_MISTAKES = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)
_NO_REPLY = (OSError, EOFError, asyncio.CancelledError, subprocess.TimeoutExpired)
_UNREADABLE_REPLY = (
    "aiohttp.http.HttpProcessingError",  # It carries a status 400 that no server sent.
    "concurrent.futures.BrokenExecutor",
    "ftplib.Error",
    "http.client.HTTPException",
    "json.JSONDecodeError",
    "xml.etree.ElementTree.ParseError",
    "xml.parsers.expat.ExpatError",
    "xmlrpc.client.ProtocolError",
    "zlib.error",
)
_REFUSED_STATEMENT = [
    f"{module}.{name}"
    for module in ("sqlalchemy.exc", "django.db", "pymysql", "MySQLdb", "mysql.connector", "pyodbc")
    for name in ("DataError", "IntegrityError", "ProgrammingError", "NoResultFound")
]
# The classes of SQLSTATE for bad data, a broken constraint, a bad login, bad SQL, and RAISE.
_REFUSED_SQLSTATES = ("22", "23", "28", "42", "P0")


def leaves_doubt(error: BaseException) -> bool:
    return any(map(_is_doubtful, _chain(error)))


def _chain(error: BaseException) -> Iterator[BaseException]:
    """Also what `from None` hides, and what a library wraps without chaining it."""
    seen: set[int] = set()
    pending: list[object] = [error]
    while pending:
        if isinstance(each := pending.pop(), BaseException) and id(each) not in seen:
            seen.add(id(each))
            yield each
            pending += [each.__cause__, each.__context__, *each.args]
            pending += [getattr(each, "reason", None), getattr(each, "orig", None)]
            pending += each.exceptions if isinstance(each, BaseExceptionGroup) else []


def _is_doubtful(error: BaseException) -> bool:
    if isinstance(error, SaysoError):
        return isinstance(error, OutcomeUnknown | ResultLost)
    if isinstance(error, loaded_types(_UNREADABLE_REPLY)):
        return True
    if isinstance(error, subprocess.CalledProcessError):
        return True  # Nothing tells how far it got.
    if isinstance(error, pydantic.ValidationError):
        return any(each["type"] == "json_invalid" for each in error.errors())
    if isinstance(error, _LOCAL) or _is_refusal(error):
        return False
    if isinstance(error, _NO_REPLY):
        return True
    return not isinstance(error, _MISTAKES) and any(map(_is_installed, type(error).__mro__))


def _is_refusal(error: BaseException) -> bool:
    """The far end answered, and said no."""
    statuses = (
        getattr(holder, name, None)
        for holder in (error, getattr(error, "response", None))
        for name in ("status_code", "http_status", "status")
    )
    sqlstate = getattr(error, "sqlstate", None) or getattr(error, "pgcode", None)
    return (
        any(isinstance(status, int) and 400 <= status < 500 for status in statuses)
        or str(sqlstate).startswith(_REFUSED_SQLSTATES)
        or isinstance(error, loaded_types(_REFUSED_STATEMENT))
    )


def _is_installed(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
