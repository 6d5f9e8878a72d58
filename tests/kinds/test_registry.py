import pytest

from sayso.base.errors import Invalid
from sayso.kinds.registry import parse_definition


@pytest.mark.parametrize(
    ("source", "meant"),
    [
        ({"objectve": "Help", "tools": []}, "objective"),
        ({"objectve": "Help"}, "objective"),
        ({"defintion": {}}, "definition"),
    ],
)
def test_a_misspelt_marking_key_gets_the_nearest_key_of_its_kind(source, meant):
    with pytest.raises(Invalid, match=f"Did you mean '{meant}'"):
        parse_definition({"name": "flow", **source})
