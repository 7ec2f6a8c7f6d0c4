"""The protocol: requests in, answers and progress out, and one run at a time."""

import json
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from wearwhere.core.context import Progress
from wearwhere.core.errors import InputError, WearwhereError, in_one_line
from wearwhere.core.host import Host, HostOptions

VERSION = 1
NOT_JSON, NOT_A_REQUEST, NO_METHOD, BAD_INPUT = -32700, -32600, -32601, -32602
FAILED, CANCELLED = -32000, -32800
HEARTBEAT = 1.0  # seconds
RUN_KEYS = ("operation", "arguments", "output", "layers")

Send = Callable[[bytes], None]


class Cancelled(WearwhereError):
    """Raised inside a run, at the start of its next stage."""


@dataclass(eq=False)
class _Run:
    id: object
    params: dict[str, Any]
    notify: Callable[[object], None]
    answer: Future[dict[str, Any]] = field(default_factory=Future)
    latest: Progress = Progress("Waiting")
    deciding: threading.Lock = field(default_factory=threading.Lock)

    def cancel(self) -> bool:
        with self.deciding:  # a run that is being saved is past cancelling
            if self.answer.done():
                return False
            self.answer.set_result(_error(CANCELLED, "cancelled"))
            return True

    def tell(self, progress: Progress) -> None:
        self.notify({"method": "progress", "params": {"id": self.id, **asdict(progress)}})


class Server:
    """Serves any number of clients from one host, whose models stay loaded."""

    def __init__(self, options: HostOptions) -> None:
        self.host: Host = options.host(self._on_progress)
        self._worker = ThreadPoolExecutor(1)
        self._current: _Run | None = None

    def converse(self, lines: Iterable[bytes], send: Send, finish: bool) -> None:
        """Answer one client. When their `lines` end, their runs `finish` or are cancelled."""
        runs: list[_Run] = []
        repliers: list[threading.Thread] = []
        sending = threading.Lock()

        def notify(message: Any) -> None:
            stamped = [
                {"jsonrpc": "2.0", **m}
                for m in (message if isinstance(message, list) else [message])
            ]
            try:
                with sending:
                    send(json.dumps(stamped if isinstance(message, list) else stamped[0]).encode())
            except OSError:  # the client has gone. Not here: this may be inside one of their runs.
                threading.Thread(target=lambda: [run.cancel() for run in runs]).start()

        for line in lines:
            if not line.strip():
                continue
            runs[:] = [run for run in runs if not run.answer.done()]
            repliers = [replier for replier in repliers if replier.is_alive()]
            try:
                message = json.loads(line)
            except (ValueError, RecursionError) as error:
                notify({"id": None, **_error(NOT_JSON, f"not JSON: {error}")})
                continue
            several = isinstance(message, list) and bool(message)
            answers = [
                (each, self._answer(each, runs, notify))
                for each in (message if several else [message])
            ]
            if any(isinstance(answer, _Run) for _, answer in answers):
                repliers.append(
                    threading.Thread(
                        target=self._reply, args=(answers, several, notify), daemon=True
                    )
                )
                repliers[-1].start()
            else:
                self._reply(answers, several, notify)
        for run in () if finish else runs:
            run.cancel()
        for replier in repliers:
            replier.join()

    def _reply(
        self, answers: list[tuple[Any, Any]], several: bool, notify: Callable[[object], None]
    ) -> None:
        replies = []
        for request, answer in answers:
            if isinstance(answer, _Run):
                while wait([answer.answer], HEARTBEAT).not_done:
                    answer.tell(self._with_bytes(answer.latest))
                answer = answer.answer.result()
            if not _is_request(request) or "id" in request:
                replies.append(
                    {"id": request.get("id") if isinstance(request, dict) else None, **answer}
                )
        if replies:
            notify(replies if several else replies[0])

    def _with_bytes(self, progress: Progress) -> Progress:
        fetched = self.host.models.bytes_fetched() if progress.setup else 0
        return Progress(f"{progress.message} ({fetched >> 20} MB)", True) if fetched else progress

    def _answer(
        self, request: Any, runs: list[_Run], notify: Callable[[object], None]
    ) -> dict[str, Any] | _Run:
        if not _is_request(request):
            return _error(NOT_A_REQUEST, "a request is an object with a method")
        params = request.get("params") or {}
        if request["method"] not in ("operations", "run", "cancel"):
            return _error(
                NO_METHOD, f"unknown method '{request['method']}': use operations, run or cancel"
            )
        if not isinstance(params, dict):
            return _error(BAD_INPUT, "params must be an object")
        if request["method"] == "operations":
            return {
                "result": [
                    {"version": VERSION, **each.described()}
                    for each in self.host.operations.values()
                ]
            }
        if request["method"] == "cancel":
            chosen = [run for run in runs if params.get("id", run.id) == run.id]
            return {"result": any([run.cancel() for run in chosen])}  # noqa: C419 (each must be tried)
        runs.append(run := _Run(request.get("id"), params, notify))
        self._worker.submit(self._work, run)
        return run

    def _work(self, run: _Run) -> None:
        self._current = run
        try:
            self._on_progress(Progress("Reading the photos"))
            deliver = _perform(self.host, run.params)
            with run.deciding:
                if not run.answer.done():
                    run.answer.set_result({"result": deliver()})
        except BaseException as error:  # whatever a plugin does, the server goes on
            with run.deciding, suppress(Exception):  # already answered, if it was cancelled
                code = BAD_INPUT if isinstance(error, InputError) else FAILED
                run.answer.set_result(_error(code, in_one_line(error)))

    def _on_progress(self, progress: Progress) -> None:
        if run := self._current:
            if run.answer.done():
                raise Cancelled
            run.latest = progress
            run.tell(progress)


def _perform(host: Host, params: dict[str, Any]) -> Callable[[], dict[str, Any]]:
    """Do a run, and return what writes it out."""
    from wearwhere.core.outputs import check_output
    from wearwhere.core.rpc.raw import with_raw_photos, write_layers

    operation, arguments = host.operation(str(params.get("operation"))), params.get("arguments", {})
    output, layers = params.get("output"), params.get("layers")
    if not isinstance(arguments, dict) or not all(
        isinstance(p, str | None) for p in (output, layers)
    ):
        raise InputError("arguments must be an object, and output and layers must be paths")
    if not output and not layers:
        raise InputError("run needs an output")
    shared = {key: value for key, value in params.items() if key not in RUN_KEYS}
    arguments = with_raw_photos(operation, {**shared, **arguments})
    if output:
        check_output(operation, arguments, Path(output))
    result = host.run(operation.name, **arguments)

    def deliver() -> dict[str, Any]:
        answer = {
            "output": output,
            **json.loads(json.dumps(result.summary())),
            "notes": result.notes,
        }
        if output:
            result.save(output)
        return answer | (
            {"pictures": write_layers(result, arguments, Path(layers))} if layers else {}
        )

    return deliver


def _is_request(message: object) -> bool:
    return isinstance(message, dict) and isinstance(message.get("method"), str)


def _error(code: int, message: str) -> dict[str, Any]:
    return {"error": {"code": code, "message": message}}
