"""The audit as rows of a spreadsheet, for the terminal and the console."""

from sayso.base.values import as_text
from sayso.records.views import AuditView

HEADINGS = [*AuditView.model_fields, "text"]


def row(entry: AuditView) -> list[str]:
    values = (*vars(entry).values(), entry.data.get("text"))
    return [_as_cell("" if each is None else as_text(each)) for each in values]


def _as_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    runs = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text[:1].isspace()
    return f"'{text}" if runs else text
