import re

from sayso.base.ids import derived_id, new_id


def test_ids_made_in_a_row_begin_alike_and_all_differ():
    ids = [new_id("run") for _ in range(5_000)]
    assert all(re.fullmatch("run-[0-9a-hjkmnp-tv-z]{10}", each) for each in ids)
    assert len(set(ids)) == len(ids)
    assert 1 < len({each[:6] for each in ids}) <= 21


def test_a_derived_id_begins_like_its_neighbour_and_is_the_same_each_time():
    one, other = (derived_id("q", seed, beside="run-7k00000000") for seed in "ab")
    assert (one[:4], other[:4], len(one)) == ("q-7k", "q-7k", len(derived_id("q", "a")))
    assert other != one == derived_id("q", "a", beside="run-7k00000000")
