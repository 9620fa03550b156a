"""Find the block at a moment in few requests, remembering every block it has seen."""

from bisect import bisect_left, insort
from collections.abc import Callable

from recon.exposure.rpc import RpcRefusedError


class Timeline:
    def __init__(self, time_of: Callable[[int], int], last: int) -> None:
        self._time_of = time_of
        self._seen = [(time_of(last), last)]

    def first_after(self, moment: int) -> int:
        """A block seen to be later than the moment, which lies before the last block's time.

        It is the earliest such block that the endpoint holds: one that it refuses counts as old.
        """
        index = bisect_left(self._seen, (moment + 1, -1))
        high_time, high = self._seen[index]
        low_time, low = self._seen[index - 1] if index else (None, -1)
        stride, probes = 64, 0
        while high - low > 1:
            probes += 1
            if low < 0:
                guess, stride = high - stride, stride * 8
            elif low_time is None or probes % 3 == 0:
                guess = (low + high) // 2
            else:
                guess = low + (high - low) * (moment + 1 - low_time) // (high_time - low_time)
            guess = min(max(guess, low + 1), high - 1)
            time = self._probe(guess)
            if time is not None and time > moment:
                high_time, high = time, guess
            else:
                low_time, low = time, guess
        return high

    def _probe(self, number: int) -> int | None:
        try:
            time = self._time_of(number)
        except RpcRefusedError:
            return None
        insort(self._seen, (time, number))
        return time
