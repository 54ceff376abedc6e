"""Celery's pool of threads, made to take the next task as soon as a thread is free."""

import contextlib
import socket
from typing import Any

from celery.concurrency.thread import TaskPool


class WakingPool(TaskPool):  # type: ignore[misc]
    """Celery's event loop does not hear a thread finish, and would sleep for up to a second after each task."""

    def __init__(self, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        self._bell, self._ear = socket.socketpair()
        self._bell.setblocking(False)
        self._ear.setblocking(False)

    def register_with_event_loop(self, loop: Any) -> None:
        # A number, since the loop closes the objects that it watches when it loses Redis.
        loop.add_reader(self._ear.fileno(), self._hear)

    def on_apply(self, *given: Any, **named: Any) -> Any:
        result = super().on_apply(*given, **named)
        result.f.add_done_callback(self._ring)
        return result

    def _ring(self, _: object) -> None:
        with contextlib.suppress(BlockingIOError):
            self._bell.send(b".")

    def _hear(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self._ear.recv(4096)
