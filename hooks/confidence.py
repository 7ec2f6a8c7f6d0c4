"""How far to trust a result, and why not."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wearwhere.core import Context
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import WORN_THINGS, Label, among

LOW = 0.5
LOOSE = frozenset({Label.OUTER, Label.DRESS, Label.SKIRT, Label.HAIR})
GOOD_FIT, BAD_FIT = 0.85, 0.55
FEW_INVENTED, MOSTLY_INVENTED = 0.1, 0.7
STILL_SHARP, BLURRED = 2.5, 6.0


@dataclass(frozen=True)
class Confidence:
    """`confidence` runs from 0 to 1. `reason` names the worst thing when it is low."""

    confidence: float
    reason: str | None
    invented: float

    @classmethod
    def of(
        cls, context: Context, doing: str, invented: float, doubts: Mapping[str, float]
    ) -> Confidence:
        """From the share of new pixels that were `invented`, and a `grade` for each other doubt.

        A low one is also given as a warning about `doing`.
        """
        hidden = f"{invented:.0%} of it was never photographed, and had to be invented"
        doubts = {**doubts, hidden: grade(invented, MOSTLY_INVENTED, FEW_INVENTED)}
        score = float(np.prod(list(doubts.values())))
        reason = min(doubts, key=lambda doubt: doubts[doubt]) if score < LOW else None
        if reason:
            context.warn(f"low confidence in {doing}: {reason}")
        return cls(round(score, 2), reason, round(invented, 3))

    def __str__(self) -> str:
        return f"Confidence: {self.confidence:.2f}"


def grade(value: float, bad: float, good: float) -> float:
    return float(np.clip((value - bad) / (good - bad), 0.1, 1))


def doubt_of_size(figure: Figure, zoom: float) -> dict[str, float]:
    """For a person whose pixels are enlarged `zoom` times."""
    why = f"the person is too small in {figure.photo.name}, and had to be enlarged {zoom:.1f} times"
    return {why: grade(zoom, BLURRED, STILL_SHARP)}


def doubts_of_fits(*figures: Figure) -> dict[str, float]:
    return {
        f"the body in {figure.photo.name} could not be fitted well": grade(
            fit_score(figure), BAD_FIT, GOOD_FIT
        )
        for figure in figures
    }


def fit_score(figure: Figure) -> float:
    """The fit's IoU, with no blame for loose cloth or hair, or for what hides the body."""
    mesh, labels = figure.raster.mask, figure.labels
    counted = ~among(labels, WORN_THINGS) & ~figure.blocked & (mesh | ~among(labels, LOOSE))
    mesh, person = mesh & counted, (labels > 0) & counted
    return float((mesh & person).sum() / max((mesh | person).sum(), 1))
