"""JSON-RPC through web3's HTTP provider, which serves both chains: patient, and discreet."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from threading import Thread
from time import monotonic, sleep
from typing import Any
from urllib.parse import unquote

import requests
from web3 import HTTPProvider
from web3.types import RPCEndpoint

from recon.exposure.scans import Progress

TIMEOUT_SECONDS = 30
BATCH_MAX = 100
# Public endpoints count calls over 10 s, so the waits add up to more than that.
WAITS_SECONDS = (0.25, 0.5, 1, 2, 4, 8, 16)
WAIT_MAX_SECONDS = 60
_RATE_LIMIT = re.compile(r"rate.?limit|too many requests|per second|request limit", re.IGNORECASE)


class RpcError(Exception):
    """The endpoint gave no usable answer. The message never holds any part of its URL."""


class RpcRefusedError(RpcError):
    """It is up and said no, or its answer was incomplete. A smaller request may succeed."""


@contextmanager
def well_formed() -> Iterator[None]:
    """Reading a reply of the wrong shape is the endpoint's failure, not a crash."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError):
        raise RpcRefusedError("The endpoint's reply was malformed or empty.") from None


class Rpc:
    """After ``seconds`` every call fails, so what was read by then is all that is known."""

    def __init__(self, url: str, seconds: int, progress: Progress) -> None:
        self._seconds, self._progress = seconds, progress
        self._started, self._answers, self._told_second = monotonic(), 0, -1
        self._provider = HTTPProvider(
            url,
            {"timeout": TIMEOUT_SECONDS},
            session=requests.Session(),
            exception_retry_configuration=None,
        )
        words = re.findall(r"[^/?&=:@]{3,}", f"{url}/{unquote(url)}")
        secrets = [re.escape(word) for word in sorted(words, key=len, reverse=True)]
        # Providers quote the key back in their errors, whole or encoded.
        self._secret = re.compile("|".join([r"[\w+/=%-]{20,}", *secrets]), re.IGNORECASE)
        self._batch_size = BATCH_MAX
        self._given_up: str | None = None

    def call(self, method: str, *params: object) -> Any:
        send = self._provider.make_request
        return self._ask(method, lambda: [send(RPCEndpoint(method), list(params))], 1)[0]

    def each(self, method: str, calls: Sequence[Sequence[object]]) -> list[Any]:
        """One result for each list of parameters, in batches as large as the endpoint takes."""
        results: list[Any] = []
        size = self._batch_size
        while batch := calls[len(results) : len(results) + size]:
            if len(batch) == 1:
                results.append(self.call(method, *batch[0]))
                continue
            try:
                results += self._batch(method, batch)
            except RpcRefusedError:
                size = len(batch) // 2
        self._batch_size = size
        return results

    def _batch(self, method: str, batch: Sequence[Sequence[object]]) -> list[Any]:
        calls = [(RPCEndpoint(method), list(params)) for params in batch]
        return self._ask(method, lambda: self._provider.make_batch_request(calls), len(batch))

    def _ask(self, method: str, send: Callable[[], Any], count: int) -> list[Any]:
        for attempt, wait in enumerate((*WAITS_SECONDS, None)):
            if self._given_up:
                break
            status, replies, asked_wait = self._exchange(method, send)
            errors = [r["error"] for r in replies if isinstance(r, dict) and r.get("error")]
            if status == 200 and not errors:
                with well_formed():
                    if len({reply["id"] for reply in replies}) != count or len(replies) != count:
                        raise ValueError
                    return [reply["result"] for reply in replies]
            problem = f"The endpoint refused {method}: {self._describe(status, errors)}."
            limited = status == 429 or any(map(_is_rate_limit, errors))
            # A batch can exceed a rate limit on its own, however long we wait.
            if not (limited or (status >= 500 and attempt < 2)) or (count > 1 and attempt >= 2):
                raise RpcRefusedError(problem)
            if wait is None:
                self._given_up = problem
            else:
                self._pause(min(max(wait, asked_wait), WAIT_MAX_SECONDS), problem)
        raise RpcError(self._given_up)

    def _pause(self, seconds: float, problem: str) -> None:
        if seconds >= self._seconds_left():
            self._given_up = f"{problem} {self._out_of_time()}"
        else:
            self._progress(f"{problem} Trying again in {seconds:g} s.")
            sleep(seconds)

    def _in_time(self, send: Callable[[], Any]) -> futures.Future[Any]:
        """Sent from a thread, since a reply that trickles in never trips a socket's timeout."""
        reply: futures.Future[Any] = futures.Future()

        def fetch() -> None:
            try:
                reply.set_result(send())
            except Exception as error:
                reply.set_exception(error)

        if self._seconds_left() > 0:
            Thread(target=fetch, daemon=True).start()
        while (left := self._seconds_left()) > 0:
            if (second := int(self._seconds - left)) > self._told_second:
                self._told_second = second
                self._progress(f"Answers: {self._answers:,}, in {second} of {self._seconds} s.")
            if futures.wait([reply], min(left, 1)).done:
                self._answers += 1
                return reply
        self._given_up = self._out_of_time()
        raise RpcError(self._given_up)

    def _seconds_left(self) -> float:
        return self._started + self._seconds - monotonic()

    def _out_of_time(self) -> str:
        return (
            f"The endpoint could not be read within {self._seconds} s. "
            "Use a faster one, or raise endpoint_seconds."
        )

    def _exchange(self, method: str, send: Callable[[], Any]) -> tuple[int, list[Any], int]:
        """The HTTP status, the replies, and the seconds that the endpoint asks us to wait."""
        status, wait = 200, ""
        reply = self._in_time(send)
        try:
            body = reply.result()
        except requests.HTTPError as error:
            assert error.response is not None
            status, wait = error.response.status_code, error.response.headers.get("Retry-After", "")
            try:
                body = error.response.json()
            except ValueError:
                body = []
        except (requests.RequestException, OSError) as error:
            self._given_up = f"The endpoint did not answer {method} ({type(error).__name__})."
            raise RpcError(self._given_up) from None
        except Exception:
            # Whatever web3 raises about a reply quotes it, or the URL.
            raise RpcRefusedError(f"The endpoint's reply to {method} was not JSON-RPC.") from None
        return (
            status,
            body if isinstance(body, list) else [body],
            int(wait) if wait.isdigit() else 0,
        )

    def _describe(self, status: int, errors: list[Any]) -> str:
        if not errors:
            return f"HTTP {status}"
        error = errors[0] if isinstance(errors[0], dict) else {"message": errors[0]}
        text = f"{error.get('message')} (code {error.get('code')})"
        return self._secret.sub("…", text)[:200]


def _is_rate_limit(error: Any) -> bool:
    return (isinstance(error, dict) and error.get("code") == 429) or bool(
        _RATE_LIMIT.search(str(error))
    )
