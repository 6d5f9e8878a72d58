"""Asks through a running sayso, from any Python program. It loads none of the service."""

from sayso.client.asking import AsyncClient, Client
from sayso.client.gating import Denied, NotApproved
from sayso.client.wire import Asked, ServiceError, verify_callback

__all__ = [
    "Asked",
    "AsyncClient",
    "Client",
    "Denied",
    "NotApproved",
    "ServiceError",
    "verify_callback",
]
