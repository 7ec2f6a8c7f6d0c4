"""What both editors' dialogs do. Each editor supplies the widgets."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from .client import BridgeError, Call
from .editor import Picture
from .job import PICTURE_KINDS, Job, label_of

TICK = 40  # milliseconds between looks at a run
PREVIEW = 440  # pixels a side
Read = Callable[[], Any]


class Form(ABC):
    """Each `add_` method adds a labelled row, and returns what reads its value."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._readers: dict[str, Read] = {}
        self._running: Call | None = None
        self._committing = False

    def add_fields(self) -> None:
        for parameter in self.job.parameters:
            name, kind, value = (
                parameter["name"],
                parameter["kind"],
                self.job.values[parameter["name"]],
            )
            row = label_of(name), parameter["help"]
            if kind in PICTURE_KINDS:
                if parameter["required"] and kind != "label map":
                    value = value or self._other_image()
                read = self._picture_field(row, value, name == self.job.edited)
            elif kind == "choice":
                choices = (
                    parameter["choices"] if parameter["default"] else ["", *parameter["choices"]]
                )
                read = self._choice_field(row, choices, value)
            elif kind == "choices":
                chosen = (
                    value.replace(",", " ").split() if isinstance(value, str) else list(value or ())
                )
                read = self.add_ticks(row, parameter["choices"], chosen)
            elif kind == "switch":
                read = self._switch_field(row, value)
            elif kind == "number" and value is not None:
                read = self.add_number(row, parameter["limits"], value)
            else:
                hint = "the selection, or automatic" if kind in ("person", "box") else ""
                read = self.add_text(row, "" if value is None else str(value), hint)
            self._readers[name] = read

    def preview(self) -> None:
        self._run(committing=False)

    def another(self) -> None:
        self.job.seed += 1
        self._run(committing=False)

    def apply(self) -> None:
        self._run(committing=True)

    def tick(self) -> None:
        if not (call := self._running):
            return
        if not call.wait(0):
            self.show_status(call.message, busy=True)
            return
        self._running = None
        try:
            result = call.result()
            if self._committing:
                self.job.commit(result)
                self.finish(result["warnings"])
                return
        except (BridgeError, OSError) as error:
            self.show_status(str(error), busy=False)
            return
        self.show_preview(result["pictures"][0]["preview"])
        self.show_status("\n".join([*result["warnings"], *result["notes"]]), busy=False)

    def _run(self, committing: bool) -> None:
        self.job.values.update({name: read() for name, read in self._readers.items()})
        try:
            self._running, self._committing = self.job.start(), committing
        except (BridgeError, OSError) as error:
            self._running = None
            self.show_status(str(error), busy=False)

    def _other_image(self) -> Picture | None:
        edited = self.job.values.get(str(self.job.edited))
        return next(
            (each for each in self.job.pictures if edited and each.document != edited.document),
            None,
        )

    def _picture_field(self, row: tuple[str, str], value: object, edited: bool) -> Read:
        """The edited photo must be open, for the result to go on it. Others may be files."""
        entries: list[Any] = [*([] if edited else [None]), *self.job.pictures]
        titles = [entry.title if entry else "(none)" for entry in entries]
        if isinstance(value, str) and value:
            entries.append(value)
            titles.append(value)
        same = [
            n
            for n, entry in enumerate(entries)
            if (value.is_same(entry) if isinstance(value, Picture) else value == entry)
        ]

        def add_file(path: str) -> None:
            entries.append(path)

        index = self.add_list(row, titles, same[0] if same else 0, None if edited else add_file)
        return lambda: entries[index()] if entries else None

    def _choice_field(self, row: tuple[str, str], choices: list[str], value: str | None) -> Read:
        index = self.add_list(row, choices, choices.index(value) if value in choices else 0, None)
        return lambda: choices[index()]

    def _switch_field(self, row: tuple[str, str], value: bool) -> Read:
        ticked = self.add_ticks(row, [""], [""] if value else [])
        return lambda: bool(ticked())

    @abstractmethod
    def add_list(
        self,
        row: tuple[str, str],
        titles: list[str],
        index: int,
        add_file: Callable[[str], None] | None,
    ) -> Read:
        """With `add_file`, a button lets the user append a file. It reads as an index."""

    @abstractmethod
    def add_ticks(self, row: tuple[str, str], choices: list[str], chosen: list[str]) -> Read: ...

    @abstractmethod
    def add_number(self, row: tuple[str, str], limits: list[float], value: float) -> Read: ...

    @abstractmethod
    def add_text(self, row: tuple[str, str], value: str, hint: str) -> Read: ...

    @abstractmethod
    def show_status(self, text: str, busy: bool) -> None: ...

    @abstractmethod
    def show_preview(self, path: str) -> None: ...

    @abstractmethod
    def finish(self, warnings: list[str]) -> None:
        """The result is in: close, and pass on any warnings."""
