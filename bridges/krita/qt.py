"""Krita 5 has Qt 5, and Krita 6 has Qt 6."""

from krita import Krita

if Krita.instance().version().startswith("5"):
    from PyQt5 import QtCore, QtGui, QtWidgets
else:
    from PyQt6 import QtCore, QtGui, QtWidgets

__all__ = ["QtCore", "QtGui", "QtWidgets"]
