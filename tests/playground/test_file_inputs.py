import pytest

from sayso_bot.playground import BOT_TOKEN
from sayso_bot.playground.blockkit import accept_blocks, accept_view
from sayso_bot.playground.methods import views
from sayso_bot.playground.protocol import SlackError
from tests.playground.kit import USER

TITLE = {"type": "plain_text", "text": "File"}


def modal(**element):
    block = {"type": "input", "label": TITLE, "element": {"type": "file_input", **element}}
    return {"type": "modal", "title": TITLE, "submit": TITLE, "blocks": [block]}


def test_a_file_input_belongs_in_a_modal_and_takes_up_to_ten():
    blocks = accept_view(modal(max_files=10), "modal")["blocks"]
    with pytest.raises(SlackError, match="invalid_arguments"):
        accept_view(modal(max_files=11), "modal")
    with pytest.raises(SlackError, match="invalid_arguments"):
        accept_view({"type": "home", "blocks": blocks}, "home")
    with pytest.raises(SlackError, match="invalid_blocks"):
        accept_blocks(blocks)


async def test_showing_a_file_input_and_reading_its_file_need_the_scope(pg, http):
    url = f"{pg._state.origin}/slack/files/{pg.files.upload('a.csv', b'a,b')}"

    async def fetched(token):
        async with http.get(url, headers={"Authorization": f"Bearer {token}"}) as reply:
            return await reply.text()

    assert (await fetched(BOT_TOKEN), await fetched("other")) == ("a,b", "<h1>Sign in</h1>")
    pg._state.scopes -= {"files:read"}
    assert await fetched(BOT_TOKEN) == "<h1>Sign in</h1>"
    trigger = pg._state.views.new_trigger(USER, 60)
    with pytest.raises(SlackError, match="missing_scope"):
        views.open_modal(pg._state, {"trigger_id": trigger, "view": modal()})
