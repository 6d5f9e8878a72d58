"""The fact that the database went back to a backup."""

from sayso.records.events import AuditedEvent


class Restored(AuditedEvent):
    """It counts what was unfinished in the backup, and is therefore in doubt."""

    name = "restored"
    runs: int
    questions: int
    grants: int
