"""A menu entry in Krita for each of the host's operations, and the same for scripts."""

from __future__ import annotations

from contextlib import closing
from functools import partial
from typing import Any

from krita import Extension, Krita

from ..client import operations
from ..job import Job, label_of
from .document import KritaEditor, KritaPicture
from .qt import QtWidgets


def run(name: str, document: Any, node: Any = None, **values: Any) -> dict[str, Any]:
    """Run an operation on a layer with no dialog. Other photos are paths, or (document, node)."""
    operation = next(each for each in operations() if each["name"] == name)
    with closing(Job(KritaEditor(), operation, KritaPicture(document, node))) as job:
        job.seed = values.pop("seed", job.seed)
        is_layer = {
            p["name"]
            for p in job.parameters
            if isinstance(values.get(p["name"]), tuple)
            and p["kind"] not in ("box", "person", "choices")
        }
        job.values.update(
            {
                key: KritaPicture(*value) if key in is_layer else value
                for key, value in values.items()
            }
        )
        result = job.run()
        job.commit(result)
    return result


def _open_dialog(operation: dict[str, Any], *_: object) -> None:
    from .dialog import KritaDialog

    document = Krita.instance().activeDocument()
    active = KritaPicture(document, document.activeNode()) if document else None
    with closing(Job(KritaEditor(), operation, active)) as job:
        KritaDialog(job, Krita.instance().activeWindow().qwindow()).run()


class Wearwhere(Extension):
    def setup(self) -> None:
        self._operations = operations(refresh=True)

    def createActions(self, window: Any) -> None:
        parent = window.createAction("wearwhere", "wearwhere", "tools")
        parent.setMenu(QtWidgets.QMenu(window.qwindow()))
        for operation in self._operations:
            title = f"{label_of(operation['name'])}…"
            action = window.createAction(f"wearwhere_{operation['name']}", title, "tools/wearwhere")
            action.setToolTip(operation["summary"])
            action.triggered.connect(partial(_open_dialog, operation))


def register() -> None:
    Krita.instance().addExtension(Wearwhere(Krita.instance()))
