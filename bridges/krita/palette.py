"""A small window of the labels' colours. Krita's API cannot add a palette of its own kind."""

from __future__ import annotations

from functools import partial
from typing import Any

from krita import Krita, ManagedColor

from .qt import QtCore, QtGui, QtWidgets


def show_palette(name: str, legend: list[tuple[str, list[int]]]) -> None:
    if not (window := Krita.instance().activeWindow()):
        return
    tool = window.qwindow().findChild(QtWidgets.QWidget, name)
    if not tool:
        tool = QtWidgets.QWidget(window.qwindow(), QtCore.Qt.WindowType.Tool)
        tool.setObjectName(name)
        tool.setWindowTitle(name)
        grid = QtWidgets.QGridLayout(tool)
        for number, (label, rgb) in enumerate(legend):
            swatch = QtGui.QPixmap(16, 16)
            swatch.fill(colour := QtGui.QColor(*rgb))
            button = QtWidgets.QPushButton(QtGui.QIcon(swatch), label)
            button.clicked.connect(partial(_paint_with, colour))
            grid.addWidget(button, number // 2, number % 2)
    tool.show()


def _paint_with(colour: Any, *_: object) -> None:
    if view := Krita.instance().activeWindow().activeView():
        view.setForeGroundColor(ManagedColor.fromQColor(colour))
