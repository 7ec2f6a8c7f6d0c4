"""One outfit onto 200 people by `batch`, its memory as it goes, and the host's own overhead."""

import os
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from benchmarks.common import measuring_pairs, options, report
from benchmarks.doors import write_jobs
from benchmarks.timing import WEARWHERE, yardstick
from wearwhere.core import Context, Host

JOBS, EARLY = 200, 20


def batch_of_200(data: Path) -> tuple[float, float, float]:
    """Seconds from the command's start, and the gigabytes in use at the 20th job and the last."""
    source, *people = sorted((data.absolute() / "street/photos").iterdir())[: JOBS + 1]
    with tempfile.TemporaryDirectory() as name:
        folder, memory = Path(name), {}
        write_jobs(
            folder / "jobs.csv",
            [{"operation": "transfer", "source": source, "target": p} for p in people],
        )
        start = time.perf_counter()
        process = psutil.Popen(
            [*WEARWHERE, "batch", "jobs.csv"],
            cwd=name,
            env=os.environ | {"WEARWHERE_CACHE": name},
            stderr=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
        while process.poll() is None:
            if (done := len(list(folder.glob("out/*.png")))) < JOBS - 2:
                memory[done] = (
                    sum(p.memory_info().rss for p in (process, *process.children(True))) / 1e9
                )
            time.sleep(0.5)
        assert process.returncode == 0
        return (
            time.perf_counter() - start,
            memory[min(n for n in memory if n >= EARLY)],
            memory[max(memory)],
        )


def overhead(data: Path) -> float:
    """The share of processor time between a hook's call and its plugin: keys, cache and checks."""
    spent, local = Counter[str](), threading.local()

    def charged(account: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """Its time goes to `account`, but for what it calls that is charged itself."""

        def timed(*arguments: Any, **named: Any) -> Any:
            outer, local.inner, start = getattr(local, "inner", 0), 0, time.thread_time()
            try:
                return function(*arguments, **named)
            finally:
                taken = time.thread_time() - start
                spent[account] += taken - local.inner
                local.inner = outer + taken

        return timed

    with tempfile.TemporaryDirectory() as cache:
        host, pairs = Host(cache=cache), measuring_pairs(data)[:11]
        host.run("transfer", source=pairs[0][0], target=pairs[0][1])
        Context.call = charged("host", Context.call)
        for hook in host.use:
            for implementation in getattr(
                getattr(host.registry._manager.hook, hook, None), "get_hookimpls", list
            )():
                implementation.function = charged("plugins", implementation.function)
        start = time.process_time()
        for source, target in pairs[1:]:
            host.run("transfer", source=source, target=target)
        return spent["host"] / (time.process_time() - start)


def main(data: Path, out: Path) -> None:
    before, (taken, early, late) = yardstick(), batch_of_200(data)
    y = (before + yardstick()) / 2
    report("Y, in seconds", y)
    report("Y for each of 200 results, start-up included", taken / JOBS / y, most=2)
    report("Gigabytes at the 20th job", early)
    report("Gigabytes at the last", late)
    report("The host's share of a transfer", overhead(data), most=0.02)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
