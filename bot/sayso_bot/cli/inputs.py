"""A run's input from `key=value` words, in which a table may be `@FILE`."""

from pathlib import Path

from sayso.base.errors import Invalid, Problem
from sayso.base.limits import Limits
from sayso.base.values import JsonObject
from sayso.language.schemas import field_name, fields, from_typed, tables
from sayso.language.table_files import rows


async def read(typed: dict[str, str], schema: JsonObject | None, limits: Limits) -> JsonObject:
    """For any other input, @ is only a character, as in `team=@finance`."""
    names = {key: field_name(key, fields(schema or {})) for key in typed}
    files = [key for key in typed if names[key] in tables(schema) and typed[key].startswith("@")]
    given = from_typed({key: text for key, text in typed.items() if key not in files}, schema)
    for key in files:
        name, path = names[key], Path(typed[key][1:])
        if name in given:
            raise Invalid([Problem("is given twice. Keep one.", (name,))])
        content = _content(name, path, limits)
        given[name] = await rows.load(name, path.name, content, schema or {}, limits)
    return given


def _content(name: str, path: Path, limits: Limits) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            return file.read(limits.table_bytes + 1)  # One more, which `load` refuses.
    except OSError as error:
        raise Invalid([Problem(f"Cannot read {path}: {error.strerror}.", (name,))]) from None
