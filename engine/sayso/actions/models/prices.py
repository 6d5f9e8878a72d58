"""What a call cost: by the configuration's prices, or else by those that genai-prices ships."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

from sayso.actions.models.base import Price
from sayso.records.usage import ModelCall

_SOLE_SELLERS = ("openai", "anthropic", "google")
"""Behind a gateway their models still cost what they ask. Anybody may host the others' models."""


async def priced(call: ModelCall, url: str | None, own: dict[str, Price]) -> ModelCall:
    """The cost stays unknown without a price, and if the server counted no tokens."""
    if not call.input_tokens or not call.model:
        return call
    folded = {name.casefold(): price for name, price in own.items()}
    for name in filter(None, (call.model, call.answered_by)):
        if price := folded.get(name.casefold()):
            return call.replace(cost=_at_own_price(call, price))
    # Loading the list takes half a second, which clicks cannot wait for.
    return await asyncio.to_thread(_at_list_price, call, url)


def _at_own_price(call: ModelCall, price: Price) -> float:
    cached = price.input if price.cached_input is None else price.cached_input
    sent = (call.input_tokens - call.cached_tokens) * price.input + call.cached_tokens * cached
    return (sent + call.output_tokens * price.output) / 1_000_000


def _at_list_price(call: ModelCall, url: str | None) -> ModelCall:
    from genai_prices import Usage, calc_price

    when = datetime.fromtimestamp(call.at, UTC)
    usage = Usage(
        input_tokens=call.input_tokens,
        cache_read_tokens=call.cached_tokens,
        output_tokens=call.output_tokens,
    )
    # The name that was asked for may be a deployment's, or a gateway's alias.
    for name in filter(None, (call.answered_by, call.model)):
        for address in (url, None):
            with suppress(LookupError, ValueError):
                found = calc_price(
                    usage, name, provider_api_url=address, genai_request_timestamp=when
                )
                # The list also has models for which it knows no price, and gives 0 for those.
                if found.total_price and (address or found.provider.id in _SOLE_SELLERS):
                    return call.replace(cost=float(found.total_price), provider=found.provider.id)
    return call
