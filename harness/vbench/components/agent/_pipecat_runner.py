"""Runs a fresh Pipecat pipeline for each conversation, on an event loop of its own."""

import asyncio
import gc
import inspect
import os
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from loguru import logger
from pipecat.pipeline.base_pipeline import BasePipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.workers.runner import WorkerRunner

from vbench.components.agent._pipecat_events import EventObserver
from vbench.components.agent._pipecat_transport import Transport
from vbench.components.agent._shared_models import SharedModels
from vbench.worker.agent import Output
from vbench.worker.settings import Audio


class PipelineAgent:
    def __init__(self, factory: Callable[[Transport], Any]) -> None:
        logger.remove()
        logger.add(sys.stderr, level=os.environ.get("LOGURU_LEVEL", "WARNING"), diagnose=False)
        self._factory = factory
        self._models = SharedModels()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="pipecat", daemon=True).start()
        # Never run: it makes the models load now, as part of the load time.
        self._wait(self._build())

    @property
    def busy(self) -> bool:
        return self._observer.busy

    def start(self, output: Output) -> None:
        # Earlier pipelines are full of cycles. Left there, they would add to this turn's memory and time.
        gc.collect()
        self._threads = ThreadPoolExecutor()
        self._loop.set_default_executor(self._threads)
        self._wait(self._start(output))

    def hear(self, frame: Audio) -> None:
        asyncio.run_coroutine_threadsafe(self._transport.hear(frame), self._loop)

    def stop(self) -> None:
        self._wait(self._transport.disconnect())
        self._wait(self._cancel())
        # Cancelling does not stop a model that is running, and it would slow the next turn.
        self._threads.shutdown()

    def _wait(self, work: Coroutine[Any, Any, Any]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _build(self) -> tuple[Transport, Any]:
        transport = Transport()
        with self._models.reused():
            try:
                built = self._factory(transport)
                built = await built if inspect.isawaitable(built) else built
            except SystemExit as error:
                # It would end the event loop, and leave the worker waiting.
                raise RuntimeError(f"the factory exited: {error}") from None
        if not isinstance(built, BasePipeline | PipelineWorker):
            raise TypeError(
                f"the factory must return a Pipeline or PipelineWorker, not {type(built).__name__}."
            )
        transport.check_used()
        return transport, built if isinstance(built, PipelineWorker) else PipelineWorker(built)

    async def _start(self, output: Output) -> None:
        self._transport, worker = await self._build()
        self._transport.attach(output)
        self._observer = EventObserver(output)
        worker.add_observer(self._observer)
        started = asyncio.Event()
        refusal: asyncio.Future[str] = self._loop.create_future()

        async def connect() -> None:
            await started.wait()
            await self._transport.connect()

        async def on_error(_: Any, frame: Any) -> None:
            message = f"the pipeline reported: {frame.error}"
            if not refusal.done():
                refusal.set_result(message)
            output.fail(RuntimeError(message))

        worker.add_event_handler("on_pipeline_started", lambda *_: started.set())
        worker.add_event_handler("on_pipeline_error", on_error)
        self._runner = WorkerRunner(handle_sigint=False)
        await self._runner.add_workers(worker)
        self._running = asyncio.create_task(self._runner.run())
        connecting = asyncio.create_task(connect())
        outcomes: list[asyncio.Future[Any]] = [connecting, refusal, self._running]
        await asyncio.wait(outcomes, return_when=asyncio.FIRST_COMPLETED)
        if connecting.cancel():
            await self._cancel()
            ended = "the pipeline ended before it had started. See the stack's log."
            raise RuntimeError(refusal.result() if refusal.done() else ended)

    async def _cancel(self) -> None:
        await self._runner.cancel()
        await self._running
