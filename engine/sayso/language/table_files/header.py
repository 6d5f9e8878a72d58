"""Finds the sheet, the separator and the row that name a table's columns."""

import itertools
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass

from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.base.values import JsonObject, shorten
from sayso.language.table_files import sheets
from sayso.language.table_files.sheets import Row, Sheet


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    number: int
    labels: list[str]
    """As the file has them, up to the last that is not blank."""
    names: list[str]
    """The same, as the schema spells those that it declares."""
    fit: tuple[int, int]
    """How many declared columns it names, and how many rows at the top are as wide."""


def find(
    content: bytes, columns: dict[str, JsonObject], required: list[str], limits: Limits
) -> Header:
    spellings = {_key(each["title"]): name for name, each in columns.items() if "title" in each}
    spellings |= {_key(name): name for name in columns}
    is_workbook = sheets.is_workbook(content)
    offered = (
        sheets.workbook_sheets(content, limits) if is_workbook else sheets.csv_readings(content)
    )
    found = [header for each in offered if (header := _best_in(each, spellings))]
    if not found:
        raise Invalid("The file is empty.")
    best = max(found, key=lambda each: each.fit)
    missing = [name for name in required if name not in best.names]
    if missing or (columns and not best.fit[0]):
        raise Invalid(
            f"No column is named {' or '.join(missing or columns)}. "
            f"Row {best.number} has: {shorten(', '.join(best.labels), 200)}."
        )
    fitting = [x.sheet.name for x in found if x.fit[0] >= (len(required) or best.fit[0])]
    if is_workbook and len(fitting) > 1:
        raise Invalid(f"The sheets {', '.join(fitting)} could each be the table. Keep or show one.")
    seen = set()
    for name in filter(None, best.names):
        if name in seen:
            raise Invalid(
                f"Row {best.number} names the column {shorten(name, 60)} twice. Keep one."
            )
        seen.add(name)
    return best


def _best_in(sheet: Sheet, spellings: dict[str, str]) -> Header | None:
    """The first row with most declared columns. Where none is declared, the first with two."""
    top: list[Row] = []
    with suppress(Invalid):  # Split at the wrong separator. With the right one it is raised again.
        top.extend(itertools.islice(sheet.rows(), sheets.HEAD_ROWS))
    found = []
    for index, row in enumerate(top):
        labels = [str(cell).strip() for cell in row]
        while labels and not labels[-1]:
            labels.pop()
        if labels:
            names = [spellings.get(_key(each), each) for each in labels]
            as_wide = sum(len(each) == len(row) > 1 for each in top[index:])
            fit = (len(set(names) & set(spellings.values())), as_wide)
            found.append(Header(sheet, index + 1, labels, names, fit))
    return max(found, key=lambda x: (x.fit[0], sum(map(bool, x.labels)) > 1), default=None)


def _key(label: str) -> str:
    """The same for `Invoice ID` and `invoice_id`."""
    return re.sub(r"[\s_\-\u200b\ufeff]+", "", unicodedata.normalize("NFKC", label).casefold())
