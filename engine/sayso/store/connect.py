"""Opens the database that a URL names."""

from pathlib import Path

from sayso.base.errors import Invalid
from sayso.store.database import Database


def sqlite_path(url: str) -> Path | None:
    """The file that a URL or a bare path names, or None if it names PostgreSQL."""
    scheme, separator, rest = url.partition("://")
    if not separator:
        return Path(url).resolve()
    if (kind := scheme.partition("+")[0]) in ("postgres", "postgresql"):
        return None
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
        raise Invalid("PostgreSQL needs the extra: install sayso[postgres].") from None
    return Postgres(f"postgresql://{url.partition('://')[2]}")
