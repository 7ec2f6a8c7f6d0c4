"""The errors that wearwhere raises on purpose. Each message is one line, fit to show to a user."""


class WearwhereError(Exception):
    """Base of all of them."""


class InputError(WearwhereError):
    """A file, argument or manifest that the user gave cannot be used."""


class ModelError(WearwhereError):
    """A pretrained model is missing and could not be fetched."""


class PluginError(WearwhereError):
    """A plugin could not be imported, or broke its hook's contract."""


def expect(holds: object, otherwise: str) -> None:
    """For a hook's contract. Unlike `assert`, it is never optimised away."""
    if not holds:
        raise PluginError(otherwise)


def in_one_line(error: BaseException) -> str:
    """Ours are worded for users. Anyone else's need their type to make sense."""
    kind = "" if isinstance(error, WearwhereError) else f"{type(error).__name__}: "
    return " ".join(f"{kind}{error}".split())
