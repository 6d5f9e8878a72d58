"""Puts all that is encrypted under another key."""

from collections.abc import Iterator

from sayso.base.errors import WrongSecretKey
from sayso.records.resources import Resource, ResourceType
from sayso.registry.cipher import Cipher
from sayso.registry.resources import Resources
from sayso.store.change import Change
from sayso.store.store import Store

_SEALED: dict[ResourceType, str] = {"secret": "sealed", "webhook": "secret"}
"""The field that is encrypted, in each type of resource that has one."""


async def rotate(store: Store, resources: Resources, old: Cipher, new: Cipher) -> int:
    """In one commit. Returns how many values there are. Harmless to repeat."""

    async def decide(change: Change) -> int:
        await resources.refresh()
        # In their order and with their times, since those tell which was saved last.
        found = sorted(_sealed(resources), key=lambda each: each.stamp)
        for stamp, each in enumerate(found, resources.stamp + 1):
            data, field = dict(each.data or {}), _SEALED[each.type]
            place = f"{each.org}:{each.name}"
            try:
                text = new.open(data[field], place)
            except WrongSecretKey:
                text = old.open(data[field], place)
            data[field] = new.seal(text, place)
            change.register(each.replace(stamp=stamp, data=data))
        return len(found)

    return await store.transact(decide)


def _sealed(resources: Resources) -> Iterator[Resource]:
    for type, field in _SEALED.items():
        for org in resources.orgs(type):
            yield from (x for x in resources.of(org, type).values() if x.data and x.data[field])
