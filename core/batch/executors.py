"""Where jobs run: in processes here, or on a Ray cluster."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Protocol

import cv2

from wearwhere.core.batch.jobs import Job
from wearwhere.core.batch.worker import Outcome, do_job
from wearwhere.core.errors import InputError, in_one_line
from wearwhere.core.host import HostOptions

MOST_WORKERS = 8  # by default: each holds its own models


class Executor(Protocol):
    """A future fails only if its worker died."""

    slots: int

    def submit(self, job: Job) -> Future[Outcome]: ...

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, options: HostOptions, workers: int | None, jobs: int) -> None:
        cores = cv2.getNumThreads()
        self.slots = max(min(workers or min(cores, MOST_WORKERS), jobs), 1)
        self._settings = options, max(cores // self.slots, 1)
        # For the workers. glibc gives threads heaps of their own, and each grows to the peak.
        os.environ.setdefault("MALLOC_ARENA_MAX", "1")
        self._pool = self._new_pool()

    def submit(self, job: Job) -> Future[Outcome]:
        try:
            return self._pool.submit(do_job, *self._settings, job)
        except BrokenProcessPool:
            self._pool = self._new_pool()
            return self._pool.submit(do_job, *self._settings, job)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self.slots, multiprocessing.get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle, and a worker does not outlive a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


class RayCluster:
    """Ray keeps its worker processes between tasks, and so each keeps its host."""

    def __init__(self, options: HostOptions, workers: int | None, address: str | None) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ImportError as error:
            raise InputError("--executor ray needs wearwhere's [ray] extra installed") from error
        try:
            ray.init(address, include_dashboard=False, log_to_driver=False, logging_level="ERROR")
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise InputError(f"could not reach the Ray cluster: {in_one_line(error)}") from error
        self.slots = workers or max(int(ray.cluster_resources().get("CPU", 1)), 1)
        self._task, self._options = ray.remote(num_cpus=1, max_retries=0)(do_job), options
        self.close = ray.shutdown

    def submit(self, job: Job) -> Future[Outcome]:
        future: Future[Outcome] = self._task.remote(self._options, 1, job).future()
        return future
