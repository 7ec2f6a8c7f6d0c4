"""Krita 5.2 and later."""
