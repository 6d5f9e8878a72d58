"""A file's bytes as rows of cells. A workbook is measured before it is unpacked."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any, TypeAlias
from xml.etree import ElementTree

from sayso.base.errors import Invalid
from sayso.base.limits import Limits

Row: TypeAlias = Sequence[Any]

HEAD_ROWS = 50
"""The header is among so many rows at the top."""
# Of separators that fit equally, the first is taken, so one column may hold decimal commas.
_SEPARATORS = ";\t,|"
_SAVE_AS = "Save it as XLSX or as CSV UTF-8."
_DAMAGED = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    KeyError,
    ElementTree.ParseError,
)
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,10})"')
_PADDING_FORMAT = re.compile(rb'formatCode="[^"#.]{0,20}00[^".]{0,20}"')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row(?=[^<>]* hidden="(?:1|true)")[^<>]* r="(\d{1,10})"')
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Callable[[], Iterator[Row]]
    """From the first, so that they can be numbered as a spreadsheet shows them."""
    pads_numbers: bool = False
    """Its workbook has a format such as 00000, so a number may not be what people see."""
    hidden_rows: Collection[int] = ()
    """By number. A filter hides rows in the same way."""


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def csv_readings(content: bytes) -> list[Sheet]:
    """The text as each separator would split it."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Invalid(f"This is an old XLS workbook, or one with a password. {_SAVE_AS}")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Invalid(f"Line {line} is not UTF-8 text. {_SAVE_AS}") from None
    if "\0" in text:
        raise Invalid(f"This is not UTF-8 text. {_SAVE_AS}")
    return [Sheet("", partial(_csv_rows, text, each)) for each in _SEPARATORS]


def _csv_rows(text: str, separator: str) -> Iterator[Row]:
    lines, done = io.StringIO(text, newline=""), 0
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            done += 1
            yield row
    except csv.Error as error:
        raise Invalid(f"Row {done + 1} is not CSV ({error}). Check its quotes.") from None


def workbook_sheets(content: bytes, limits: Limits) -> list[Sheet]:
    """Those that are not hidden."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _measure(archive, limits)
            _require_calculated(archive)
            hidden = _hidden_rows(archive)
            has_styles = "xl/styles.xml" in archive.namelist()
            pads = has_styles and bool(_PADDING_FORMAT.search(archive.read("xl/styles.xml")))
        book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)), []
        for each in book.sheets_metadata:
            if (each.typ, each.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
                last_row, last_column = sheet.end or (0, 0)
                _check_size(last_row + 1, last_column + 1, limits)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                sheets.append(Sheet(each.name, rows.__iter__, pads, hidden.get(each.name, ())))
    except (*_DAMAGED, CalamineError) as error:
        raise Invalid(f"This is not a workbook that can be read ({error}). {_SAVE_AS}") from None
    return sheets


def _measure(archive: zipfile.ZipFile, limits: Limits) -> None:
    """By what the file declares. One that lies is stopped by its process's memory and time."""
    size = sum(each.file_size for each in archive.infolist())
    limits.check("table_unpacked_bytes", size, f"The workbook unpacks to {size:,} bytes")
    if "xl/workbook.xml" not in archive.namelist():
        raise Invalid(f"This archive is not an XLSX workbook. {_SAVE_AS}")
    for name in _sheet_parts(archive):
        with archive.open(name) as part:
            declared = _DIMENSION.search(part.read(4_096))
        if declared:
            width = sum((x - ord("@")) * 26**n for n, x in enumerate(reversed(declared[1])))
            _check_size(int(declared[2]), width, limits)


def _check_size(height: int, width: int, limits: Limits) -> None:
    what = f"A sheet spans {height:,} rows and {width:,} columns, counting empty ones"
    limits.check("table_rows", height - HEAD_ROWS, what)
    limits.check("table_cells", height * width, f"{what}, which is too many cells")


def _require_calculated(archive: zipfile.ZipFile) -> None:
    """A formula that a program wrote has no value yet, and would be read as an empty cell."""
    for name in _sheet_parts(archive):
        if b"</f>" in (part := archive.read(name)) and (found := _UNCALCULATED.search(part)):
            raise Invalid(
                f"The formula in cell {found[1].decode()} was never calculated. "
                "Open the workbook in a spreadsheet program, and save it."
            )


def _hidden_rows(archive: zipfile.ZipFile) -> dict[str, set[int]]:
    """By the name of their sheet. The library that reads the cells does not tell."""
    by_file = {
        PurePosixPath(name).name: {int(number) for number in _HIDDEN_ROW.findall(part)}
        for name in _sheet_parts(archive)
        if b' hidden="' in (part := archive.read(name))
    }
    if not by_file:
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {each.attrib["Id"]: PurePosixPath(each.attrib["Target"]).name for each in links}
    return {
        sheet.attrib["name"]: by_file.get(files[link], set())
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def _sheet_parts(archive: zipfile.ZipFile) -> list[str]:
    return [x for x in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", x)]
