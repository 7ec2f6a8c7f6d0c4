"""The same jobs through each interface. Every door gives each job's seconds, and peak gigabytes."""

import csv
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.timing import WEARWHERE, seconds

Job = dict[str, str]  # "operation", then its arguments in order
Timed = tuple[list[float], float]
IN_PYTHON = """
import json, sys, time
from wearwhere.core import Host
host = Host()
for job in json.load(sys.stdin):
    start = time.perf_counter()
    host.run(**job).image
    print(time.perf_counter() - start)
"""


@contextmanager
def _fresh() -> Iterator[tuple[Path, dict[str, object]]]:
    """A folder, and how to start a process there with an empty cache."""
    with tempfile.TemporaryDirectory() as name:
        started = {"env": os.environ | {"WEARWHERE_CACHE": name}, "cwd": name, "text": True}
        yield Path(name), started | {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


def _finish(process: subprocess.Popen) -> float:
    process.stdin.close()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, process.args
    return usage.ru_maxrss / 1e6


def python(jobs: list[Job]) -> Timed:
    """From the files to the result's array. The other doors also write a PNG."""
    with _fresh() as (_, started):
        process = subprocess.Popen([sys.executable, "-c", IN_PYTHON], **started)
        process.stdin.write(json.dumps(jobs))
        memory = _finish(process)
        return [float(line) for line in process.stdout], memory


def command(jobs: list[Job]) -> Timed:
    """A new process for each."""
    times, peaks = [], []
    with _fresh() as (_, started):
        for job in jobs:
            words = [
                v if n < 3 else f"--{k.replace('_', '-')}={v}"
                for n, (k, v) in enumerate(job.items())
            ]
            line = [*WEARWHERE, *words, "-o", "out.png"]
            times.append(
                seconds(
                    lambda line=line: peaks.append(
                        _finish(subprocess.Popen(line, **started, stderr=subprocess.DEVNULL))
                    )
                )
            )
    return times, max(peaks)


def rpc(jobs: list[Job]) -> Timed:
    with _fresh() as (_, started):
        process = subprocess.Popen([*WEARWHERE, "serve"], **started)

        def ask(operation: str, **arguments: str) -> None:
            params = {"operation": operation, "arguments": arguments, "output": "out.png"}
            print(
                json.dumps({"id": 1, "method": "run", "params": params}),
                file=process.stdin,
                flush=True,
            )
            answer = next(m for m in map(json.loads, process.stdout) if "method" not in m)
            assert "result" in answer, answer

        return [seconds(partial(ask, **job)) for job in jobs], _finish(process)


def batch(jobs: list[Job]) -> Timed:
    """One worker, so that each job has both cores, as through the other doors."""
    with _fresh() as (folder, started):
        write_jobs(folder / "jobs.csv", jobs)
        line = [*WEARWHERE, "batch", "jobs.csv", "--workers", "1"]
        memory = _finish(subprocess.Popen(line, **started, stderr=subprocess.DEVNULL))
        with (folder / "jobs.results.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = sorted(csv.DictReader(file), key=lambda row: int(row["line"]))
        return [float(row["seconds"]) for row in rows], memory


def write_jobs(path: Path, jobs: list[Job]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [*{key: 0 for job in jobs for key in job}, "output"])
        writer.writeheader()
        writer.writerows({**job, "output": f"out/{n}.png"} for n, job in enumerate(jobs))
