"""`batch`: every row of a table, then an account of them all, worst first."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from tqdm import tqdm

from wearwhere.core.batch.executors import Executor
from wearwhere.core.batch.jobs import Job, read_jobs, refuse_clashes
from wearwhere.core.batch.journal import Journal
from wearwhere.core.batch.page import Card, write_page
from wearwhere.core.batch.places import is_url
from wearwhere.core.batch.schedule import outcomes
from wearwhere.core.batch.table import encode_table
from wearwhere.core.batch.worker import Outcome
from wearwhere.core.files import SCRATCH
from wearwhere.core.host import Host, HostOptions
from wearwhere.core.outputs import check_folder, save_files

COLUMNS = (
    "line",
    "operation",
    "output",
    "status",
    "confidence",
    "reason",
    "warnings",
    "seconds",
    "computed",
)


def run_batch(
    host: Host,
    options: HostOptions,
    table: Path,
    reports: Path,
    start: Callable[[HostOptions, int], Executor],
) -> int:
    """The number of rows that failed. `start` gives an executor for so many jobs."""
    jobs, ignored = read_jobs(host, table)
    refuse_clashes(jobs, table)
    check_folder(reports)
    reports.mkdir(parents=True, exist_ok=True)
    if ignored:
        print(f"Ignoring the columns {', '.join(ignored)}", file=sys.stderr)
    folders = {reports} | {
        Path(job.output).parent for job in jobs if job.output and not is_url(job.output)
    }
    left_by_a_kill = [path for folder in folders for path in folder.glob(f"{SCRATCH}*")]
    settings = (
        version("wearwhere"),
        host.use,
        {n: p.settings for n, p in host.manifest.plugins.items() if p.settings},
    )

    with ExitStack() as stack:
        journal = stack.enter_context(
            closing(Journal(reports / f".{table.stem}.journal", settings))
        )
        known = {
            job.line: Outcome(job.fault) if job.fault else journal.finished(job) for job in jobs
        }
        done = {line: outcome for line, outcome in known.items() if outcome}
        pending = [job for job in jobs if job.line not in done]
        bar = stack.enter_context(
            tqdm(
                total=len(jobs),
                initial=len(done),
                unit="job",
                mininterval=0.1 if sys.stderr.isatty() else 10,
            )
        )
        for job in filter(lambda job: job.fault, jobs):
            bar.write(f"{table}, line {job.line}: {job.fault}", sys.stderr)
        if pending:
            if not options.cache:  # rows still share their analysis, and nothing of it is left
                options = replace(options, cache=stack.enter_context(tempfile.TemporaryDirectory()))
            executor = stack.enter_context(closing(start(options, len(pending))))
            for job, outcome in outcomes(pending, executor):
                if outcome.error:
                    bar.write(f"{table}, line {job.line}: {outcome.error}", sys.stderr)
                else:
                    journal.record(job, outcome)
                done[job.line] = replace(outcome, picture="")
                bar.update()
        bar.close()
        for path in left_by_a_kill:
            shutil.rmtree(path, ignore_errors=True)
        ranked = sorted(((job, done[job.line]) for job in jobs), key=lambda pair: _rank(pair[1]))
        failed = sum(bool(outcome.error) for outcome in done.values())
        counts = [
            ("Rows", len(jobs)),
            ("Failed", failed),
            ("Finished before", len(jobs) - len(pending) - sum(bool(j.fault) for j in jobs)),
        ]
        results, page = (reports / f"{table.stem}.results.{kind}" for kind in ("csv", "html"))
        save_files(
            reports,
            {results.name: encode_table([COLUMNS, *(_row(*pair) for pair in ranked)])},
            [table],
        )
        write_page(page, table.name, counts, _cards(ranked, journal))
    print(
        ", ".join(f"{name.lower()}: {count}" for name, count in counts).capitalize(),
        f"Wrote {results}",
        f"Wrote {page}",
        sep="\n",
    )
    return failed


def _rank(outcome: Outcome) -> float:
    return -1 if outcome.error else 2 if outcome.confidence is None else outcome.confidence


def _row(job: Job, outcome: Outcome) -> tuple[object, ...]:
    how = "failed" if outcome.error else "ok", outcome.confidence, outcome.error or outcome.reason
    cost = round(outcome.seconds, 2), " ".join(outcome.computed)
    return job.line, job.operation, job.output, *how, "; ".join(outcome.warnings), *cost


def _cards(ranked: list[tuple[Job, Outcome]], journal: Journal) -> Iterator[Card]:
    for job, outcome in ranked:
        title = f"Line {job.line}: {job.operation}"
        if outcome.error:
            yield Card(title, remarks=[outcome.error], bad=True)
            continue
        figures = [("Confidence", outcome.confidence), ("Seconds", outcome.seconds)]
        yield Card(
            title,
            {Path(job.output).name: journal.picture(job)},
            figures,
            outcome.warnings,
            bool(outcome.reason),
        )
