"""Calls a factory many times, whether it is synchronous or not."""

import asyncio
import contextvars
import functools
import inspect
import threading
from collections.abc import AsyncIterable, Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from typing import Any

from trajc._errors import TraceError, TrajcWarning
from trajc._evidence import crashed
from trajc._trajectory import Trajectory


def attempts(
    factory: Callable[[], object],
    runs: int,
    concurrency: int,
    keep: Callable[[int, Trajectory], None],
) -> list[Trajectory | Exception]:
    """Each run's trajectory, or what the factory raised, in the order that the runs began.

    `keep` gets each run with its number as it ends, on any thread, even if this call has raised.
    """
    pool = ThreadPoolExecutor(concurrency, thread_name_prefix="trajc")
    try:
        with closing(_EventLoop()) as loop:

            def attempt(number: int) -> Trajectory | Exception:
                return _attempt(factory, loop, functools.partial(keep, number))

            if concurrency == 1:
                # Some resources, such as an SQLite connection, belong to the caller's thread.
                return [attempt(number) for number in range(runs)]
            contexts = [contextvars.copy_context() for _ in range(runs)]
            return list(pool.map(lambda number: contexts[number].run(attempt, number), range(runs)))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _attempt(
    factory: Callable[[], object], loop: "_EventLoop", keep: Callable[[Trajectory], None]
) -> Trajectory | Exception:
    yielded: list[object] = []
    try:
        run = factory()
        if inspect.isawaitable(run) or isinstance(run, AsyncIterable):
            run = loop.finish(run, yielded)
        if isinstance(run, Iterator):
            yielded.extend(run)
            run = yielded
    except Exception as error:  # noqa: BLE001 - however an agent crashes, its run has failed
        # Closing the loop cancels runs, which is no crash of theirs.
        if yielded or not loop.is_closing:
            keep(crashed(crash_cause(error), yielded))
        return error
    except BaseException as error:
        if yielded:
            keep(crashed(crash_cause(error), yielded))
        raise
    # What cannot be read is a fault in the test, and no threshold should excuse it.
    try:
        trajectory = run if isinstance(run, Trajectory) else Trajectory.read(run)
        keep(trajectory)
    except (TraceError, TrajcWarning) as error:
        cause = f"the factory returned no usable run: {error}"
        keep(crashed(cause, run))
        if isinstance(error, TrajcWarning):
            raise
        raise TraceError(cause) from None
    return trajectory


def crash_cause(error: BaseException) -> str:
    return f"the factory raised {type(error).__name__}: {error}".removesuffix(": ")


class _EventLoop:
    """One loop for all runs, so that they can share a client.

    It has a thread of its own, as the caller's may already be running a loop.
    """

    def __init__(self) -> None:
        self.is_closing = False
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

    def finish(self, pending: object, yielded: list[object]) -> object:
        loop, _ = self._started.result()
        run = asyncio.run_coroutine_threadsafe(_finished(pending, yielded), loop)
        # A run that is handed over while the loop closes would never end.
        wait([run, self._ended], return_when=FIRST_COMPLETED)
        return run.result(timeout=0)

    def close(self) -> None:
        """Cancels the runs that are still under way."""
        self.is_closing = True
        loop, stop = self._started.result()
        # `sys.exit` in a run has closed the loop already.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(stop.set)
        self._ended.result()


async def _finished(pending: Any, yielded: list[object]) -> object:
    run = await pending if inspect.isawaitable(pending) else pending
    if not isinstance(run, AsyncIterable):
        return run
    async for message in run:
        yielded.append(message)
    return yielded
