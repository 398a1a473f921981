import queue
from contextlib import suppress


class WakeupEvent:
    """Wakes one waiting thread. Pending `notify()` calls are coalesced into one wake-up."""

    def __init__(self) -> None:
        self._notifications: queue.Queue[None] = queue.Queue(maxsize=1)

    def notify(self) -> None:
        with suppress(queue.Full):
            self._notifications.put_nowait(None)

    def wait(self) -> None:
        self._notifications.get()
