"""The service's log."""

import logging


def configure() -> None:
    # Other libraries log whole requests, tokens and URLs included, below WARNING.
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    for own in ("sayso", "sayso_bot"):
        logging.getLogger(own).setLevel(logging.INFO)
    # Bolt says that it ignores the token, which our `authorize` hands back to it.
    bolt = logging.getLogger("slack_bolt.AsyncApp")
    bolt.addFilter(lambda record: "`authorize` has been used" not in str(record.msg))
