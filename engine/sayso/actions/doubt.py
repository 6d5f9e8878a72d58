"""Whether an exception from a Python action leaves open that its work was done.

Needless doubt costs a question, and misplaced certainty a second payment. Any error can come
after the work, even a `KeyError` from reading the reply. So every error means doubt, unless it
and all that led to it are refusals.
"""

from collections.abc import Iterator

from sayso.base.errors import OutcomeUnknown, ResultLost, SaysoError
from sayso.base.loaded_types import loaded_types

_DATABASE_MODULES = (
    *("sqlalchemy.exc", "django.db", "sqlite3"),
    *("pymysql", "MySQLdb", "mysql.connector", "pyodbc"),
)
_REFUSED_STATEMENT = [
    f"{module}.{name}"
    for module in _DATABASE_MODULES
    for name in ("DataError", "IntegrityError", "ProgrammingError", "NoResultFound")
]
# The classes of SQLSTATE for bad data, a broken constraint, a bad login, bad SQL, and RAISE.
_REFUSED_SQLSTATES = ("22", "23", "28", "42", "P0")


def leaves_doubt(error: BaseException) -> bool:
    return not all(map(_is_refusal, _chain(error)))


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


def _is_refusal(error: BaseException) -> bool:
    """The far end answered, and said no."""
    if isinstance(error, SaysoError):
        return not isinstance(error, OutcomeUnknown | ResultLost)
    if isinstance(error, BaseExceptionGroup):
        return True  # Its members are in the chain, and decide.
    if isinstance(error, loaded_types(["aiohttp.http.HttpProcessingError"])):
        return False  # It carries a status 400 that no server sent.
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
