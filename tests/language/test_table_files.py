"""CSV and XLSX files, as people save them, become the same typed rows."""

import io
import zipfile
from datetime import date

import openpyxl
import pytest

from sayso.base.errors import Invalid, LimitPassed
from sayso.base.limits import Limits
from sayso.base.values import dumps
from sayso.language.table_files import rows
from sayso_bot.cli import inputs

ROW = {
    "properties": {
        "id": {"type": "string"},
        "date": {"type": "string", "format": "date"},
        "amount": {"type": "number", "maximum": 1e20},
    },
    "required": ["id", "amount"],
}
CLEAN = "id,date,amount\n007,2030-01-31,1234.5\n008,2030-02-01,-1500\n"
ROWS = [
    {"id": "007", "date": "2030-01-31", "amount": 1234.5},
    {"id": "008", "date": "2030-02-01", "amount": -1500},
]
HEAD = ["id", "date", "amount"]


def read(content, schema=ROW, **limits):
    content = content.encode() if isinstance(content, str) else content
    return rows.read(content, schema, Limits(**limits))


def workbook(*sheets, id_format="General"):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for lines in sheets:
        sheet = book.create_sheet()
        for line in lines:
            sheet.append(line)
        sheet["A2"].number_format = id_format
    book.save(saved)
    return saved.getvalue()


def test_a_file_gives_the_same_rows_however_it_was_saved():
    typed = [["007", date(2030, 1, 31), 1234.5], ["008", "2030-02-01", -1500]]
    for content in [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        "Invoices, January\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        "sep=;\nID; Date ;AMOUNT;\n007;31.01.2030;1.234,5 €;\n008;01.02.2030;-1.500;\n",
        'amount,id,date\n"$1,234.5",="007",1/31/2030\n"(1,500)",008,2/1/2030\n',
        "id,date,amount\n007,31/01/2030,1\u202f234.5\n008,01/02/2030,1500-\n",
        'id,date,amount\n007,"Jan 31, 2030",1234.5\n008,2030-02-01 00:00:00,−1500\n',
        workbook([["Read me"]], [["Invoices"], [], HEAD, typed[0], [], typed[1]]),
    ]:
        assert read(content) == ROWS, content


def test_numbers_keep_their_digits():
    found = read("id;amount\na;149,90\nb;12345678901234567890\nc;0,1000000000000000055\n")
    assert dumps([x["amount"] for x in found]) == (
        "[149.90,12345678901234567890,0.1000000000000000055]"
    )
    assert read(workbook([HEAD, [7, None, 0.1 + 0.2]])) == [{"id": "7", "amount": 0.3}]


def test_other_columns_show_which_mark_is_decimal():
    schema = {"properties": {"count": {"type": "integer"}, "price": {"type": "number"}}}
    found = read("count;price\n1.200;9,5\n12;1,25E+02\n", schema)
    assert dumps(found) == '[{"count":1200,"price":9.5},{"count":12,"price":125}]'
    with pytest.raises(Invalid, match=r"Row 2, column count: '1\.200' is not a whole number"):
        read("count;price\n1.200;9.5\n", schema)


def test_columns_that_are_not_declared_are_text():
    assert read("Title\na;b\n01;2,5\n", {}) == [{"a": "01", "b": "2,5"}]


def test_what_is_ambiguous_or_wrong_is_refused_by_its_place():
    top = "Title\n\nId,Date,Amount\n"
    for content, message in [
        (top + "1,,1.234", "Row 4, column Amount: '1.234' may be 1234 or 1.234"),
        (top + '1,,1.5\n2,,"1,5"\n3,,"1,500"', "Row 6, column Amount: '1,500' may be"),
        (top + "1,01/02/2030,1", "Row 4, column Date: '01/02/2030' may be 2030-02-01 or 2030-01"),
        (top + "1,13/01/2030,1\n2,01/13/2030,1\n3,01/02/2030,1", "Row 6, column Date"),
        (top + "1,2030-02-30,1", "is not a date"),
        (top + "1,,12%", "is not a number"),
        (top + "1,,(-5)", "is not a number"),
        (top + "1,,1\n\n2,,", "Row 6, column Amount: is required"),
        (top + "1,," + "9" * 30, "Row 4, column Amount: 9+ is greater"),
        (top + "1,,1,50", "Row 4 has '50' past the last named column"),
        (top + "1,,1\nTotal,,1", "Row 5 is a total"),
        (top + "1.23457E+11,,1", "was rounded"),
        (top + '"1,,1\n2,,2', "Row 4 is not CSV"),
        (top, "no rows under the header in row 3"),
        ("id,sum\n1,2", "No column is named amount. Row 1 has: id, sum"),
        ("id,amount,Amount\n1,2,3", "amount twice"),
        ("", "empty"),
        ("id,amount\né,1".encode("cp1252"), "Line 2 is not UTF-8"),
        (workbook([HEAD, ["1", None, "#DIV/0!"]]), "Row 2, column amount: '#DIV/0!'"),
        (workbook([HEAD, ["1", "=TODAY()", 1]]), "cell B2 was never calculated"),
        (workbook([HEAD, [7, None, 1]], id_format="000"), "Row 2, column id: .* with zeros"),
        (workbook([HEAD], [HEAD]), "could each be the table"),
        (workbook([HEAD])[:200], "not a workbook"),
    ]:
        with pytest.raises(Invalid, match=message):
            read(content)


def test_a_workbook_past_the_limits_is_refused_by_what_it_declares():
    def declaring(dimension):  # Nothing else in it could be read.
        with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("xl/workbook.xml", " " * 5_000)
            archive.writestr("xl/worksheets/sheet1.xml", f'<dimension ref="{dimension}"/>')
        return saved.getvalue()

    for content, limits, name in [
        (declaring("A1:B2"), {"table_unpacked_bytes": 4_000}, "table_unpacked_bytes"),
        (declaring("A1:B1048576"), {}, "table_rows"),
        (declaring("A1:XFD1000"), {}, "table_cells"),
        (CLEAN, {"table_rows": 1}, "table_rows"),
        (CLEAN, {"value_bytes": 40}, "value_bytes"),
    ]:
        with pytest.raises(LimitPassed, match=name):
            read(content, **limits)


async def test_the_terminal_reads_a_file_only_for_a_table(tmp_path):
    schema = {
        "properties": {
            "rows": {"type": "array", "format": "table", "items": ROW},
            "team": {"type": "string"},
        }
    }
    (path := tmp_path / "in.csv").write_text(CLEAN)
    given = await inputs.read({"Rows": f"@{path}", "team": "@finance"}, schema, Limits())
    assert given == {"rows": ROWS, "team": "@finance"}
    for text, limits, message in [
        (f"@{path}", Limits(table_bytes=10), "in.csv has too many bytes"),
        (f"@{path}", Limits(table_rows=1), "rows: in.csv: It has too many rows"),
        (f"@{path}x", Limits(), "Cannot read .*No such file"),
        (str(path), Limits(), "as @FILE"),
    ]:
        with pytest.raises((Invalid, LimitPassed), match=message):
            await inputs.read({"rows": text}, schema, limits)


def test_a_row_that_its_sender_cannot_see_is_refused():
    def hiding(sheet, row):
        content = workbook([["Read me"], ["a"], ["b"]], [HEAD, [], ["007", None, 5]])
        book, saved = openpyxl.load_workbook(io.BytesIO(content)), io.BytesIO()
        book.worksheets[sheet].row_dimensions[row].hidden = True
        book.save(saved)
        return saved.getvalue()

    with pytest.raises(Invalid, match="Row 3 is hidden or filtered out"):
        read(hiding(2, 3))
    assert read(hiding(1, 3)) == read(hiding(2, 2)) == [{"id": "007", "amount": 5}]
