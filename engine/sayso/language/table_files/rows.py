"""A file as typed rows. Every refusal names the file and, where it can, the row and the column."""

import base64
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from sayso.base import offload
from sayso.base.errors import Invalid, LimitPassed, Problem
from sayso.base.limits import Limits
from sayso.base.values import JsonObject, shorten
from sayso.language.optional import schema_at
from sayso.language.schemas import conform, fields
from sayso.language.table_files import cells, header
from sayso.language.table_files.header import Header

_MOST_PROBLEMS = 5
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)


def check_size(filename: str, size: int, limits: Limits) -> None:
    limits.check("table_bytes", size, f"{filename} has too many bytes")


async def load(
    name: str, filename: str, content: bytes, inputs: JsonObject, limits: Limits
) -> list[JsonObject]:
    """The value of the input `name`, read in a helper process."""
    check_size(filename, len(content), limits)
    given = (content, schema_at(inputs, [name, "*"]), limits.model_dump())
    try:
        return await offload.run(
            _read_apart, *given, what="Reading it", limits=limits, seconds=limits.table_seconds
        )
    except (Invalid, LimitPassed) as error:
        causes = str(error).replace("limits.compute_seconds", "limits.table_seconds").splitlines()
        raise Invalid([Problem(f"{filename}: {each}", (name,)) for each in causes]) from None


def _read_apart(content: str, row_schema: JsonObject, limits: JsonObject) -> list[JsonObject]:
    return read(base64.b64decode(content), row_schema, Limits.model_validate(limits))


def read(content: bytes, row_schema: JsonObject, limits: Limits) -> list[JsonObject]:
    columns = fields(row_schema)
    head = header.find(content, columns, row_schema.get("required", []), limits)
    body = dict(_body(head, limits))
    if not body:
        raise Invalid(f"There are no rows under the header in row {head.number}.")
    rows: dict[int, JsonObject] = {number: {} for number in body}
    # In the schema's order, so that the order of the file's columns changes nothing.
    names = [x for x in dict.fromkeys([*columns, *head.names]) if x and x in head.names]
    faults = (_fill(rows, body, head, name, columns) for name in names)
    if problems := list(itertools.islice(itertools.chain(*faults), _MOST_PROBLEMS)):
        raise Invalid(problems)
    return _conforming(rows, row_schema, head, limits)


def _body(head: Header, limits: Limits) -> Iterator[tuple[int, Sequence[Any]]]:
    """The filled rows under the header, by number, each as wide as the header."""
    width, count, size = len(head.labels), 0, 0
    name_sizes = [len(name) for name in head.names]
    for number, written in enumerate(head.sheet.rows(), 1):
        row = [cells.tidied(each) for each in written]
        filled = [index for index, cell in enumerate(row) if cell != ""]
        if number <= head.number or not filled or row[:width] == head.labels:
            continue
        if number in head.sheet.hidden_rows:
            raise Invalid(
                f"Row {number} is hidden or filtered out, so it may not be meant. "
                "Show all rows, and delete those that you do not want."
            )
        if filled[-1] >= width:
            raise Invalid(
                f"Row {number} has {_quoted(row[filled[-1]])} past the last named column. "
                "Name that column, or put quotes around a value that holds the separator."
            )
        if len(filled) < width and _TOTAL.fullmatch(str(row[filled[0]])):
            raise Invalid(f"Row {number} is a total of other rows. Remove it.")
        count += 1
        size += sum(name_sizes[index] + len(str(row[index])) for index in filled)
        limits.check("table_rows", count, "It has too many rows")
        limits.check("table_cells", count * width, "It has too many cells")
        limits.check("value_bytes", size, "Its rows have too many bytes")
        yield number, row[:width] + [""] * (width - len(row))


def _fill(
    rows: dict[int, JsonObject],
    body: dict[int, Sequence[Any]],
    head: Header,
    name: str,
    columns: dict[str, JsonObject],
) -> Iterator[Problem]:
    """Put one column's values into the rows. An empty cell is left out."""
    index, field = head.names.index(name), columns.get(name, {})
    column = [row[index] for row in body.values()]
    conventions = [cells.convention_of(columns.get(each, {})) for each in head.names]
    others = [n for n, each in enumerate(conventions) if each is conventions[index] and n != index]
    alike = (row[n] for n in others for row in body.values())
    read_cell = cells.reader(field, column, alike, head.sheet.pads_numbers and bool(field))
    for number, cell in zip(body, column, strict=True):
        try:
            if cell != "":
                rows[number][name] = read_cell(cell)
        except ValueError as error:
            yield Problem(f"{_place(number, name, head)}: {_quoted(cell)} {error}")


def _conforming(
    rows: dict[int, JsonObject], row_schema: JsonObject, head: Header, limits: Limits
) -> list[JsonObject]:
    """The start checks them too, but cannot know their places in the file."""
    schema = {"properties": {"rows": {"items": row_schema}}, "$defs": row_schema.get("$defs", {})}
    try:
        checked: list[JsonObject] = conform({"rows": [*rows.values()]}, schema, limits)["rows"]
    except Invalid as error:
        numbers, problems = list(rows), []
        for each in error.problems[:_MOST_PROBLEMS]:
            match each.at:
                case (_, int(index), *name):
                    place = _place(numbers[index], str(name[0]) if name else "", head)
                    problems.append(Problem(f"{place}: {each.message}"))
                case _:
                    problems.append(each)
        raise Invalid(problems) from None
    return checked


def _place(number: int, name: str, head: Header) -> str:
    label = head.labels[head.names.index(name)] if name in head.names else name
    return f"Row {number}, column {shorten(label, 60)}" if name else f"Row {number}"


def _quoted(cell: Any) -> str:
    return repr(shorten(str(getattr(cell, "value", cell)), 40))
