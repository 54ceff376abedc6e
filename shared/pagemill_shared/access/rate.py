"""A limit on each caller's requests to this process."""

import math
import threading
import time

from pagemill_shared.errors import RateLimited


class RateLimit:
    """A bucket that holds a minute's requests and fills evenly."""

    def __init__(self, a_minute: int) -> None:
        self._size = a_minute
        self._buckets: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def take(self, caller: str) -> None:
        if not self._size:
            return
        with self._lock:
            now = time.monotonic()
            left, then = self._buckets.get(caller, (self._size, now))
            left = min(self._size, left + (now - then) * self._size / 60)
            if left < 1:
                wait = math.ceil((1 - left) * 60 / self._size)
                raise RateLimited(f"A key may make {self._size} requests a minute. Wait {wait} s.", retry_after=wait)
            self._buckets[caller] = (left - 1, now)
