import pytest

from tests.playground.kit import CHANNEL, plain, rich, section

HOSTILE = "&lt;!channel&gt; @here @approvers https://example.com"
APPROVERS = {"U0APPROVER", "U0FINANCE"}


@pytest.mark.parametrize(
    ("message", "pings", "links"),
    [
        ({"blocks": [section(HOSTILE)]}, {"@here", *APPROVERS}, {"https://example.com"}),
        ({"blocks": [section(HOSTILE, verbatim=True)]}, set(), set()),
        ({"blocks": [section("```<!channel>```", verbatim=True)]}, {"@channel"}, set()),
        ({"blocks": [section("<!subteam^S0APPROVERS>", verbatim=True)]}, APPROVERS, set()),
        ({"blocks": [section("<https://a.example|b>")]}, set(), {"https://a.example"}),
        ({"blocks": [section("lead@example.com")]}, set(), {"mailto:lead@example.com"}),
        ({"blocks": [{"type": "header", "text": plain("<!here> @here")}]}, set(), set()),
        ({"blocks": [rich({"type": "text", "text": "<!here> @here"})]}, set(), set()),
        ({"blocks": [rich({"type": "user", "user_id": "U0LEAD"})]}, {"U0LEAD"}, set()),
        ({"text": HOSTILE}, set(), {"https://example.com"}),
        ({"text": HOSTILE, "parse": "none"}, set(), set()),
        ({"text": "@here", "link_names": True}, {"@here"}, set()),
        ({"text": "<!everyone>", "blocks": [section("calm")]}, {"@everyone"}, set()),
    ],
)
async def test_pings_and_links_are_those_of_slack(pg, client, message, pings, links):
    await client.chat_postMessage(channel=CHANNEL, **{"text": "x", **message})
    assert (pg.messages()[0].pings, pg.messages()[0].links) == (pings, links)


async def test_an_edit_mentions_but_does_not_ping(pg, client):
    posted = await client.chat_postMessage(channel=CHANNEL, text="Waiting")
    await client.chat_update(channel=CHANNEL, ts=posted["ts"], text="Over to <@U0LEAD>")
    assert (pg.messages()[0].mentions, pg.messages()[0].pings) == ({"U0LEAD"}, set())


async def test_content_is_what_a_person_reads(pg, client):
    blocks = [section("<@U0LEAD> in <#C0GENERAL>: &amp;lt; <!date^1^{time}|noon>")]
    await client.chat_postMessage(channel=CHANNEL, text="unseen", blocks=blocks)
    assert pg.messages()[0].content == "@Lead in #general: &lt; noon"
