"""Calls a factory many times, whether it is synchronous or not."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import AsyncIterable, Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from typing import Any

from trajc._errors import TraceError
from trajc._trajectory import Trajectory


def attempts(
    factory: Callable[[], object], runs: int, concurrency: int
) -> list[Trajectory | Exception]:
    """Each run's trajectory, or what the factory raised, in the order that the runs began."""
    pool = ThreadPoolExecutor(concurrency, thread_name_prefix="trajc")
    try:
        with closing(_EventLoop()) as loop:
            if concurrency == 1:
                # Some resources, such as an SQLite connection, belong to the caller's thread.
                return [_attempt(factory, loop) for _ in range(runs)]
            contexts = [contextvars.copy_context() for _ in range(runs)]
            return list(pool.map(lambda context: context.run(_attempt, factory, loop), contexts))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _attempt(factory: Callable[[], object], loop: "_EventLoop") -> Trajectory | Exception:
    try:
        run = factory()
        if inspect.isawaitable(run) or isinstance(run, AsyncIterable):
            run = loop.finish(run)
        if isinstance(run, Iterator):
            run = list(run)
    except Exception as error:  # noqa: BLE001 - however an agent crashes, its run has failed
        return error
    # What cannot be read is a fault in the test, and no threshold should excuse it.
    try:
        return run if isinstance(run, Trajectory) else Trajectory.read(run)
    except TraceError as error:
        raise TraceError(f"the factory returned no usable run: {error}") from None


class _EventLoop:
    """One loop for all runs, so that they can share a client.

    It has a thread of its own, as the caller's may already be running a loop.
    """

    def __init__(self) -> None:
        self._started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()
        self._ended: Future[object] = Future()
        threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        try:
            asyncio.run(self._serve())
        finally:
            self._ended.set_result(None)

    async def _serve(self) -> None:
        stop = asyncio.Event()
        self._started.set_result((asyncio.get_running_loop(), stop))
        await stop.wait()

    def finish(self, pending: object) -> object:
        loop, _ = self._started.result()
        run = asyncio.run_coroutine_threadsafe(_finished(pending), loop)
        # A run that is handed over while the loop closes would never end.
        wait([run, self._ended], return_when=FIRST_COMPLETED)
        return run.result(timeout=0)

    def close(self) -> None:
        """Cancels the runs that are still under way."""
        loop, stop = self._started.result()
        # `sys.exit` in a run has closed the loop already.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(stop.set)
        self._ended.result()


async def _finished(pending: Any) -> object:
    run = await pending if inspect.isawaitable(pending) else pending
    return [message async for message in run] if isinstance(run, AsyncIterable) else run
