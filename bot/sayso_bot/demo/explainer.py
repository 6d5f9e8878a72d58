"""How the demo's scripted model answers someone who asks before deciding."""

import json
import re

from sayso.base.values import Json, JsonObject


def answer(asked: str, order_id: str, order: Json) -> str:
    """`order` is what the look-up gave, if there was one."""
    words = asked.rpartition(" asks: ")[2]
    if not isinstance(order, dict) or "error" in order:
        return "I have no order to go by. I am a scripted model, and know only about refunds."
    if re.search(r"earlier|previous|prior|before|already|twice|duplicate", words, re.IGNORECASE):
        return _earlier_refunds(order_id, order)
    return f"I am a scripted model, so all I can tell you is what I looked up: {json.dumps(order)}"


def _earlier_refunds(order_id: str, order: JsonObject) -> str:
    match order.get("earlier_refunds"):
        case None:
            return f"No. The record of {order_id} does not say, so please check before you approve."
        case []:
            return f"Yes. I looked up {order_id}, and its record lists no earlier refund."
        case found:
            return f"Yes. The record of {order_id} lists these: {json.dumps(found)}"
