"""What every part of the runtime works with."""

from dataclasses import dataclass

from sayso.clock import Clock
from sayso.config.settings import Settings
from sayso.limits import Limits
from sayso.questions.directory import Directory
from sayso.runtime.library import Library
from sayso.runtime.resources import Resources
from sayso.runtime.secrets import Secrets
from sayso.store.store import Store


@dataclass(frozen=True)
class Services:
    store: Store
    resources: Resources
    library: Library
    secrets: Secrets
    directory: Directory
    clock: Clock

    @property
    def settings(self) -> Settings:
        return self.library.config.settings

    @property
    def limits(self) -> Limits:
        return self.settings.limits
