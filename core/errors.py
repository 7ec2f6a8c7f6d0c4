"""The errors that wearwhere raises on purpose. Each message is one line, fit to show to a user."""


class WearwhereError(Exception):
    """Base of all of them."""


class InputError(WearwhereError):
    """A file, argument or manifest that the user gave cannot be used."""


class ModelError(WearwhereError):
    """A pretrained model is missing and could not be fetched."""


class PluginError(WearwhereError):
    """A plugin could not be imported, or broke its hook's contract."""
