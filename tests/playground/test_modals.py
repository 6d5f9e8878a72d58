import pytest

from tests.playground.kit import CHANNEL, USER, error_of, field, modal, options, section

FORM = modal(
    field("Amount", "number_input", is_decimal_allowed=False, max_value="100"),
    field("Reason", optional=True),
    field(
        "Speed", "static_select", options=options("Slow", "Fast"), initial_option=options("Slow")[0]
    ),
)


async def trigger(pg):
    await pg.command(USER, CHANNEL, "")
    return pg.last_payload["trigger_id"]


@pytest.fixture
async def replies(pg, app, socket, client):
    """Opens the form. The bot acks each submission with the next of these."""
    queue = []

    @app.command("/sayso")
    async def ignore(ack):
        await ack()

    @app.view("form")
    async def submitted(ack):
        await ack(**(queue.pop(0) if queue else {}))

    await client.views_open(trigger_id=await trigger(pg), view=FORM)
    return queue


async def test_a_trigger_works_once_and_not_for_long(pg, client):
    used = await trigger(pg)
    await client.views_open(trigger_id=used, view=FORM)
    assert await error_of(client.views_open(trigger_id=used, view=FORM)) == "exchanged_trigger_id"
    pg.trigger_seconds = 0
    late = client.views_open(trigger_id=await trigger(pg), view=FORM)
    assert await error_of(late) == "expired_trigger_id"


async def test_untouched_inputs_keep_their_initial_value_or_are_null(pg, replies):
    assert (await pg.submit(USER, {"Amount": 0})).ok
    values = pg.last_payload["view"]["state"]["values"]
    assert values["amount"]["it"] == {"type": "number_input", "value": "0"}
    assert values["reason"]["it"]["value"] is None
    assert values["speed"]["it"]["selected_option"]["value"] == "slow"
    assert pg.modal(USER) is None


@pytest.mark.parametrize("amount", [None, "many", "1.5", "101"])
async def test_the_client_stops_a_bad_entry(pg, replies, amount):
    assert not (await pg.submit(USER, {"amount": amount})).ok
    assert list(pg.modal(USER).errors) == ["amount"]
    assert "view" not in pg.last_payload


async def test_the_ack_steers_the_stack(pg, replies):
    replies += [
        {"response_action": "errors", "errors": {"reason": "Say why"}},
        {"response_action": "push", "view": modal(section("Sure?"), title="Second")},
        {"response_action": "update", "view": modal(section("Really?"), title="Third")},
        {"response_action": "clear"},
    ]
    await pg.submit(USER, {"Amount": 1})
    assert pg.modal(USER).errors == {"reason": "Say why"}
    await pg.submit(USER, {"Amount": 1, "Speed": "Fast"})
    assert pg.modal(USER).title == "Second"
    await pg.submit(USER)
    assert pg.modal(USER).content == "Really?"
    await pg.submit(USER)
    assert pg.modal(USER) is None


async def test_closing_tells_the_bot_only_if_it_asked(pg, client):
    for notify, type in [(False, None), (True, "view_closed")]:
        await client.views_open(trigger_id=await trigger(pg), view=modal(notify_on_close=notify))
        await pg.close(USER)
        assert (pg.modal(USER), pg.last_payload.get("type")) == (None, type)


async def test_an_update_from_a_stale_view_conflicts(pg, client):
    view = (await client.views_open(trigger_id=await trigger(pg), view=FORM))["view"]
    update = {"view_id": view["id"], "hash": view["hash"], "view": FORM}
    await client.views_update(**update)
    assert await error_of(client.views_update(**update)) == "hash_conflict"


async def test_a_stack_holds_three_views(pg, client):
    for show in (client.views_open, client.views_push, client.views_push):
        await show(trigger_id=await trigger(pg), view=FORM)
    fourth = client.views_push(trigger_id=await trigger(pg), view=FORM)
    assert await error_of(fourth) == "push_limit_reached"
