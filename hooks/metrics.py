"""Metrics: figures about a result. Every plugin contributes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from wearwhere.core import Context, hookspec


@dataclass(frozen=True)
class Metric:
    """`measure(reference, result)` takes two images of one size, (H, W, 3) uint8 RGB.

    `combine` makes one figure of its answers for several pairs. `needs` names the modules that it
    imports, if the base install lacks them.
    """

    name: str
    about: str
    measure: Callable[[np.ndarray, np.ndarray], Any]
    combine: Callable[[Sequence[Any]], float] = fmean
    needs: tuple[str, ...] = ()


@hookspec
def metrics(context: Context) -> list[Metric]:
    """Describe metrics.

    Import heavy libraries inside each `measure`, and call hooks there on a `context.fresh()`.
    """
