"""Changes `SAYSO_SECRET_KEY`. The new key is on disk before anything is encrypted under it."""

import os
import re
import secrets
from datetime import UTC, datetime
from pathlib import Path

from dotenv import dotenv_values

from sayso.base.errors import Invalid
from sayso.base.private_files import write_private
from sayso_bot.cli.progress import counting
from sayso_bot.cli.session import with_database
from sayso_bot.environment import Environment

_FILE = Path(".env")
_KEY, _NEW_KEY = "SAYSO_SECRET_KEY", "SAYSO_NEW_SECRET_KEY"


def rotate() -> str:
    """Returns what to tell the operator. After an interruption, the same call finishes it."""
    old = Environment.read().sayso_secret_key
    saved = (dotenv_values(_FILE, encoding="utf-8-sig").get(_KEY) or "").strip()
    given = os.environ.get(_NEW_KEY, "").strip()
    if not given and saved != old:
        raise Invalid(
            f"{_KEY} does not come from .env, so sayso has nowhere to keep a new key. Make one of "
            f"32 characters or more, store it safely, and run this again with it in {_NEW_KEY}."
        )
    new = given or secrets.token_urlsafe(32)
    if not re.fullmatch(r"[\w+/=.-]{32,}", new, re.ASCII):  # Others may not survive a .env.
        raise Invalid(f"{_NEW_KEY} needs 32 characters or more: letters, digits and _-+/=.")

    def keep_new_key() -> None:
        if not given:
            _rewrite(_NEW_KEY, f"{_NEW_KEY}={new}\n")

    with counting("Encrypting the secrets", None):
        count = with_database(
            lambda it: it.maintenance.rotate_key(new, keep_new_key), existing=True
        )
    done = f"Encrypted {count:,} secret{'s' * (count != 1)} under the new key."
    if saved != old:
        return f"{done} Set {_KEY} to it on every machine. Earlier backups need the old key."
    _rewrite(
        f"{_KEY}|{_NEW_KEY}",
        f"# Backups from before {datetime.now(UTC):%Y-%m-%d %H:%M} UTC need the key {old}\n"
        f"{_KEY}={new}\n",
    )
    return f"{done} It is in .env, with the old one in a comment. Back it up, and start sayso."


def _rewrite(dropped: str, added: str) -> None:
    """Take the variables that match `dropped` out of the file, and put lines at its end."""
    lines = _FILE.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
    kept = (f"{x}\n" for x in lines if not re.match(rf"\s*(export\s+)?({dropped})\s*=", x))
    write_private(_FILE.resolve(), "".join([*kept, added]))
