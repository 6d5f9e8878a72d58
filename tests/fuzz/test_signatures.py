import base64
import hmac

import pytest
from hypothesis import strategies as st

from sayso.base.errors import Unauthorized
from sayso.commands.signatures import SCHEMES, Delivery
from tests.fuzz.kit import fuzz, text_of

KEY, NOW = b"a key for the tests", 1_900_000_000
SECRET = "whsec_" + base64.b64encode(KEY).decode()
NOISE = text_of(*",= .0", "t=", "v1=", "v1,", "sha256=", "Bearer ", str(NOW))
SENDERS = st.sampled_from(sorted(SCHEMES))


def signed(sender, body):
    def digest(key, prefix=""):
        return hmac.digest(key, prefix.encode() + body, "sha256")

    plain = SECRET.encode()
    return {
        "github": {"x-hub-signature-256": f"sha256={digest(plain).hex()}"},
        "pagerduty": {"x-pagerduty-signature": f"v1={digest(plain).hex()}"},
        "stripe": {"stripe-signature": f"t={NOW},v1={digest(plain, f'{NOW}.').hex()}"},
        "standard": {
            "webhook-id": "id",
            "webhook-timestamp": str(NOW),
            "webhook-signature": "v1," + base64.b64encode(digest(KEY, f"id.{NOW}.")).decode(),
        },
        "bearer": {"authorization": f"Bearer {SECRET}"},
    }[sender]


@fuzz(SENDERS, st.binary(max_size=20), NOISE, st.integers(0, 2))
def test_only_the_right_headers_prove_a_delivery(sender, body, noise, which):
    headers = signed(sender, body)
    SCHEMES[sender].verify(Delivery(headers, body), SECRET, NOW)
    name = list(headers)[which % len(headers)]
    if noise.strip() != headers[name]:
        with pytest.raises(Unauthorized):
            SCHEMES[sender].verify(Delivery(headers | {name: noise}, body), SECRET, NOW)


@fuzz(SENDERS.filter("bearer".__ne__), st.binary(max_size=20), st.binary(min_size=1), NOISE)
def test_no_addition_to_a_header_proves_another_body(sender, body, more, noise):
    headers = {name: value + noise for name, value in signed(sender, body).items()}
    with pytest.raises(Unauthorized):
        SCHEMES[sender].verify(Delivery(headers, body + more), SECRET, NOW)
