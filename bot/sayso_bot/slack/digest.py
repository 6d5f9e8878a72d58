"""The daily digest: what is stale, of that which a channel or a person may see."""

from sayso.base.principals import is_channel
from sayso.interface import Engine
from sayso.records.runs import Caller
from sayso_bot.slack.views.blocks import Message
from sayso_bot.slack.views.overviews import Overviews
from sayso_bot.slack.views.presenter import Presenter


async def digest(engine: Engine, presenter: Presenter, address: str) -> Message | None:
    directory = presenter.directory
    place = (await directory.channel_id(address) or address) if is_channel(address) else None
    reader = engine.session(Caller(who=address, route="digest", channel=place))
    if place:
        stale = await reader.overviews.stale([place, *await directory.addresses(place)])
    elif await reader.is_operator():
        stale = await reader.overviews.stale(None)
    else:
        stale = await reader.overviews.stale_for_me()
    return await Overviews(presenter, shown_in=place).digest(stale)
