import pytest

from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.config.documents import Document


def read(folder, text):
    (folder / "flow.yaml").write_bytes(f"name: flow\n{text}\n".encode())
    return Document(folder / "flow.yaml").read(Limits())


@pytest.mark.parametrize(
    "line", ["text: Ticket #12 is done", "channel: #approvals", "to: [a, #b\n  ]", "to: a #b\r"]
)
def test_a_value_that_a_hash_would_cut_is_refused(tmp_path, line):
    with pytest.raises(Invalid, match=r"flow.yaml:2.*as a comment. Put the value in quotes"):
        read(tmp_path, line)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ('to: "Ticket #12" #why', "Ticket #12"),
        ("to: Ticket # why", "Ticket"),
        ("to: 2 #why", 2),
        ("to: |\n  Ticket #12", "Ticket #12\n"),
        ("to: a\n  #why", "a"),
        ("to: a#b", "a#b"),
    ],
)
def test_comments_and_quoted_hashes_are_read_as_written(tmp_path, line, value):
    assert read(tmp_path, line)["to"] == value
