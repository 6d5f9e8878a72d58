"""What every part of the runtime works with."""

from dataclasses import dataclass

from sayso.base.clock import Clock
from sayso.base.limits import Limits
from sayso.config.settings import Settings
from sayso.policies.directory import Directory
from sayso.registry.catalogs import Catalogs
from sayso.registry.resources import Resources
from sayso.registry.secrets import Secrets
from sayso.store.store import Store


@dataclass(frozen=True)
class Services:
    store: Store
    resources: Resources
    library: Catalogs
    secrets: Secrets
    directory: Directory
    clock: Clock

    @property
    def settings(self) -> Settings:
        return self.library.config.settings

    @property
    def limits(self) -> Limits:
        return self.settings.limits
