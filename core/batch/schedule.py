"""Feeding jobs to an executor, so that no photo is analysed twice and no job is lost."""

from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice

from wearwhere.core.batch.executors import Executor
from wearwhere.core.batch.jobs import Job
from wearwhere.core.batch.worker import Outcome

LOOK_AHEAD = 200
ATTEMPTS = 3


def outcomes(jobs: list[Job], executor: Executor) -> Iterator[tuple[Job, Outcome]]:
    """As they finish."""
    waiting, running = deque(jobs), dict[Future[Outcome], Job]()
    analysed: set[str] = set()
    deaths: Counter[int] = Counter()
    while waiting or running:
        while len(running) < executor.slots:
            # A photo's first job fills the cache. Others that need it wait for that, and read it.
            busy = {file for job in running.values() for file in job.files.values()} - analysed
            free = (
                job for job in islice(waiting, LOOK_AHEAD) if busy.isdisjoint(job.files.values())
            )
            if (job := next(free, None)) is None:
                break
            # One that was there when a worker died runs alone, in case it is the cause.
            if running and any(deaths[each.line] for each in (job, *running.values())):
                break
            waiting.remove(job)
            running[executor.submit(job)] = job
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            job = running.pop(future)
            if future.exception() is None:
                analysed.update(() if future.result().error else job.files.values())
                yield job, future.result()
                continue
            deaths[job.line] += 1
            if deaths[job.line] < ATTEMPTS:
                waiting.appendleft(job)
            else:
                yield job, Outcome(f"its worker died {ATTEMPTS} times: it may be short of memory")
