"""An operation's dialog, in Qt."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

from krita import Krita

from ..form import PREVIEW, TICK, Form, Read
from ..job import Job, label_of
from .qt import QtCore, QtGui, QtWidgets


class KritaDialog(Form):
    def __init__(self, job: Job, parent: Any) -> None:
        super().__init__(job)
        self._window = QtWidgets.QDialog(parent)
        self._window.setWindowTitle(f"wearwhere: {label_of(job.operation['name'])}")
        self._fields, self._bar = QtWidgets.QFormLayout(), QtWidgets.QProgressBar(textVisible=False)
        self._picture = QtWidgets.QLabel(alignment=QtCore.Qt.AlignmentFlag.AlignCenter)
        self._picture.setMinimumSize(PREVIEW, PREVIEW)
        self._status = QtWidgets.QLabel(
            job.operation["summary"], wordWrap=True, textFormat=QtCore.Qt.TextFormat.PlainText
        )
        self.add_fields()
        both, buttons = QtWidgets.QHBoxLayout(), QtWidgets.QHBoxLayout()
        both.addLayout(self._fields)
        both.addWidget(self._picture, 1)
        buttons.addStretch()
        for text, action in (
            ("&Preview", self.preview),
            ("A&nother", self.another),
            ("&Cancel", self._window.reject),
            ("&Apply", self.apply),
        ):
            buttons.addWidget(button := QtWidgets.QPushButton(text))
            button.clicked.connect(lambda _, action=action: action())
        button.setDefault(True)
        column = QtWidgets.QVBoxLayout(self._window)
        column.addLayout(both)
        column.addWidget(self._bar)
        column.addWidget(self._status)
        column.addLayout(buttons)

    def run(self) -> None:
        timer = QtCore.QTimer(self._window, interval=TICK, timeout=self.tick)
        timer.start()
        self._window.exec()
        timer.stop()
        self._window.deleteLater()

    def _add(self, row: tuple[str, str], widget: Any) -> None:
        widget.setToolTip(f"<p>{escape(row[1])}</p>")
        self._fields.addRow(row[0], widget)

    def _holder(self, row: tuple[str, str]) -> Any:
        grid = QtWidgets.QGridLayout(holder := QtWidgets.QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        self._add(row, holder)
        return grid

    def add_list(
        self,
        row: tuple[str, str],
        titles: list[str],
        index: int,
        add_file: Callable[[str], None] | None,
    ) -> Read:
        grid, combo = self._holder(row), QtWidgets.QComboBox(minimumContentsLength=26)
        combo.setSizeAdjustPolicy(
            QtWidgets.QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        combo.addItems(titles)
        combo.setCurrentIndex(index)
        grid.addWidget(combo, 0, 0)

        def browse() -> None:
            path = QtWidgets.QFileDialog.getOpenFileName(self._window, row[0])[0]
            if add_file and path:
                add_file(path)
                combo.addItem(path)
                combo.setCurrentIndex(combo.count() - 1)

        if add_file:
            grid.addWidget(QtWidgets.QPushButton("File…", clicked=browse, autoDefault=False), 0, 1)
        return lambda: combo.currentIndex()

    def add_ticks(self, row: tuple[str, str], choices: list[str], chosen: list[str]) -> Read:
        grid, ticks = (
            self._holder(row),
            {c: QtWidgets.QCheckBox(c, checked=c in chosen) for c in choices},
        )
        for number, tick in enumerate(ticks.values()):
            grid.addWidget(tick, number // 3, number % 3)
        return lambda: [choice for choice, tick in ticks.items() if tick.isChecked()]

    def add_number(self, row: tuple[str, str], limits: list[float], value: float) -> Read:
        spin = QtWidgets.QDoubleSpinBox(
            minimum=limits[0], maximum=limits[1], singleStep=(limits[1] - limits[0]) / 20
        )
        spin.setValue(value)
        self._add(row, spin)
        return lambda: spin.value()

    def add_text(self, row: tuple[str, str], value: str, hint: str) -> Read:
        self._add(row, entry := QtWidgets.QLineEdit(value, placeholderText=hint))
        return lambda: entry.text().strip()

    def show_status(self, text: str, busy: bool) -> None:
        self._status.setText(text)
        self._bar.setRange(0, 0 if busy else 1)

    def show_preview(self, path: str) -> None:
        modes = (
            QtCore.Qt.AspectRatioMode.KeepAspectRatio,
            QtCore.Qt.TransformationMode.SmoothTransformation,
        )
        picture = QtGui.QPixmap()
        picture.loadFromData(Path(path).read_bytes())
        self._picture.setPixmap(picture.scaled(PREVIEW, PREVIEW, *modes))

    def finish(self, warnings: list[str]) -> None:
        self._window.accept()
        if warnings and (view := Krita.instance().activeWindow().activeView()):
            view.showFloatingMessage("\n".join(warnings), QtGui.QIcon(), 8000, 0)
