"""What the write side's operations work with."""

from dataclasses import dataclass

from pagemill_ingest.queues import Queue
from pagemill_ingest.sweep import Sweep
from pagemill_shared.backends import Backends
from pagemill_shared.door.door import Handlers


@dataclass(frozen=True)
class Writes:
    backends: Backends
    queue: Queue
    sweep: Sweep


HANDLERS = Handlers[Writes]("pagemill_ingest.operations")
implements = HANDLERS.implements
