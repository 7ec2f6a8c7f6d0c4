"""Correcting the labels that would do harm in a move."""

from collections.abc import Callable

from wearwhere.hooks.figures import Figure
from wearwhere.hooks.mending import body, clothes

type Mend = Callable[[Figure], Figure]


def mended(figure: Figure, *also: Mend) -> Figure:
    for mend in (
        clothes.printed_faces_as_cloth,
        clothes.without_trousers_above,
        clothes.with_one_dress,
        clothes.without_top_below,
        clothes.with_one_lower_garment,
        clothes.without_legs_above_trousers,
        clothes.with_trouser_legs,
        clothes.carried_coat_as_bag,
        clothes.with_whole_boots,
        body.with_covered_head,
        body.glasses_as_face,
        body.with_clean_chin,
        body.with_whole_hands,
        body.hands_from_the_wrist,
        *also,
    ):
        figure = mend(figure)
    return figure
