"""What the fuzz tests share. With SAYSO_TEST_FUZZ=N, each tries N fresh inputs."""

import os

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

_EXAMPLES = int(os.environ.get("SAYSO_TEST_FUZZ", "0"))
ODD = [*"\0\t\n\r \u00a0\u200b\ufeff“”’²٣İß😀\\", "9" * 400, "1e999", "-0"]


def fuzz(*strategies):
    chosen = settings(
        max_examples=_EXAMPLES or 100,
        derandomize=not _EXAMPLES,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    return lambda test: chosen(given(*strategies)(test))


def text_of(*pieces):
    """Mostly a parser's own words, since plain random text never gets past its first check."""
    own = st.sampled_from(pieces)
    piece = st.one_of(own, own, own, own, st.sampled_from(ODD), st.text(max_size=2))
    return st.lists(piece, max_size=12).map("".join)


def json_of(texts):
    numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
    return st.recursive(
        st.none() | st.booleans() | numbers | texts,
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(st.sampled_from(["a", "b", "length"]), inner)
        ),
        max_leaves=5,
    )
