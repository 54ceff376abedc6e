"""Which batches living workers hold. A claim runs out unless it is renewed, so a dead worker's batch is swept up."""

import contextlib
import secrets
import threading
from collections.abc import Iterator

import redis

from pagemill_shared.periodic import Periodic

_PREFIX = "pagemill:claim:"
_RENEWALS_A_LIFE = 4
_RELEASE = "if redis.call('get', KEYS[1]) == ARGV[1] then redis.call('del', KEYS[1]) end"


def claimed(client: redis.Redis) -> set[str]:
    return {name.decode().removeprefix(_PREFIX) for name in client.scan_iter(f"{_PREFIX}*", count=1000)}


class Claims:
    """They only save work: two workers on one batch do no harm, so without Redis a job goes ahead unclaimed."""

    def __init__(self, client: redis.Redis, seconds: float) -> None:
        self._redis = client
        self._milliseconds = round(seconds * 1000)
        self._owner = secrets.token_hex(8)
        self._held: set[str] = set()
        self._lock = threading.Lock()
        self._heartbeat = Periodic("claims", seconds / _RENEWALS_A_LIFE, self._renew)
        self._heartbeat.start()

    @contextlib.contextmanager
    def holding(self, batch: str) -> Iterator[bool]:
        """False when someone else holds it."""
        if not self._take(name := _PREFIX + batch):
            yield False
            return
        try:
            yield True
        finally:
            with self._lock, contextlib.suppress(redis.RedisError):
                self._held.remove(name)
                self._redis.eval(_RELEASE, 1, name, self._owner)

    def _take(self, name: str) -> bool:
        with self._lock:
            if name in self._held:
                return False
            with contextlib.suppress(redis.RedisError):
                if not self._redis.set(name, self._owner, px=self._milliseconds, nx=True):
                    return False
            self._held.add(name)
            return True

    def _renew(self) -> None:
        """Sets them afresh, since Redis may have been flushed."""
        with self._lock, contextlib.suppress(redis.RedisError):
            for name in self._held:
                self._redis.set(name, self._owner, px=self._milliseconds)

    def close(self) -> None:
        self._heartbeat.stop()
