"""Opens the database that a URL names."""

import re
from pathlib import Path

from sayso.base.errors import Invalid
from sayso.base.postgres_url import PostgresUrl, is_postgres
from sayso.store.database import Database

# Taken for a file's name, these would put a password on the disk and into messages.
_NO_PATH = re.compile(r"password\s*=|^\W*postgres(ql)?:|:[^/\\].*@", re.IGNORECASE)


def sqlite_path(url: str) -> Path | None:
    """The file that a URL or a bare path names, or None if it names PostgreSQL."""
    if is_postgres(url):
        return None
    scheme, separator, rest = url.partition("://")
    if not separator and not _NO_PATH.search(url):
        return Path(url).resolve()
    kind = scheme.lower().partition("+")[0]
    if kind != "sqlite" or rest[:1] != "/" or rest[1:] in ("", ":memory:"):
        raise Invalid(
            "SAYSO_DATABASE_URL is sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME."
        )
    return Path(rest[1:]).resolve()


def open_database(url: str) -> Database:
    if path := sqlite_path(url):
        from sayso.store.sqlite import Sqlite

        return Sqlite(path)
    try:
        from sayso.store.postgres import Postgres
    except ModuleNotFoundError:
        raise Invalid(
            "PostgreSQL needs an extra. In a clone of sayso, run: pip install '.[postgres]'"
        ) from None
    return Postgres(PostgresUrl.parse(url))
