"""Dressing one figure in another's clothes: the first paper's stages, each through its hook."""

from dataclasses import dataclass

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import Layer, Window, grown, intersect_boxes, spread_into
from wearwhere.hooks.figures import Correspondence, Figure, Painting, Warp
from wearwhere.hooks.heads import ON_HEAD
from wearwhere.hooks.labels import ALL_SKIN, Label, Labels, among
from wearwhere.hooks.modesty import keep_covered
from wearwhere.hooks.palette import DISTINCT_COLOURS, LABEL_COLOURS, tinted
from wearwhere.hooks.people import Face
from wearwhere.plugins.appearance_transfer.body_colours import transfer_body_colours
from wearwhere.plugins.appearance_transfer.face import in_own_outline, moves_alone
from wearwhere.plugins.appearance_transfer.hairline import with_hairline
from wearwhere.plugins.appearance_transfer.layers import Cutter
from wearwhere.plugins.appearance_transfer.lifted import cloth_and_flesh
from wearwhere.plugins.appearance_transfer.lines import with_clean_lines
from wearwhere.plugins.appearance_transfer.pattern import Pattern
from wearwhere.plugins.appearance_transfer.shoulders import with_shoulder_straps
from wearwhere.plugins.appearance_transfer.straps import LEAST_BAG


@dataclass(frozen=True, eq=False)
class Dressed:
    """On the target's grid, `new` marks what was painted and `invented` what was made up."""

    layers: list[Layer]
    new: np.ndarray
    invented: np.ndarray


def dress(
    context: Context,
    source: Figure,
    target: Figure,
    moved: frozenset[Label],
    cut: str,
    harmonize: float,
    face: Face | None,
    steps: str = "",
) -> Dressed:
    """`face` outlines the target's. `steps` is the prefix of this run's `--steps` pictures."""
    pair, seed = {"source": source, "target": target}, context.seed
    match: Correspondence = context.call("correspondence", **pair)
    warp: Warp
    warp, body_colours = context.together(
        lambda: context.call("warp_garments", **pair, correspondence=match, moved=moved),
        lambda: transfer_body_colours(context, source, target, match, moved),
    )

    def lay_out() -> np.ndarray:
        proposed: Labels = context.call("warp_layout", **pair, warp=warp, moved=moved, cut=cut)
        index = proposed.on(target.window)
        if cut == "source":  # the target's own lines are real ones
            index = with_clean_lines(index, target, moved, warp)
            index = with_shoulder_straps(index, Pattern.of(context, target).skeleton, moved, warp)
        index = with_hairline(index, target, moved, warp)
        index = in_own_outline(index, target) if moves_alone(moved) else index
        return keep_covered(index, target, source if Label.FACE in moved else target)

    index, _ = context.together(
        lay_out, lambda: cloth_and_flesh(context, source, target, warp, moved)
    )
    lost = (target.labels == Label.BAG) & (index == 0) & (Label.BAG not in moved)
    if lost.sum() > (LEAST_BAG * target.metre) ** 2:
        context.warn(f"{target.photo.name}: the old clothes hid what held a bag, so it is left out")
    carried = (source.labels == Label.BAG).sum() > (LEAST_BAG * source.metre) ** 2
    if carried and Label.BAG in moved and Label.BAG not in index:
        context.warn(f"{target.photo.name}: this person has no hand free for the source's bag")
    window = Window.over(intersect_boxes(target.window.box, target.photo.box))
    cutter = Cutter(target, index, moved, window, None if moved & ON_HEAD else face)

    def paint() -> Painting:
        layout = Labels(index, target.window)
        inputs = {"warp": warp, "layout": layout, "moved": moved, "body_colours": body_colours}
        painting: Painting = context.call("synthesise", **pair, **inputs, window=window, seed=seed)
        # The target's own skin tone and clothes are in the target's light already.
        own = ALL_SKIN | {Label.FACE} if moves_alone(moved) else ALL_SKIN
        cloth = cutter.new & among(index, moved if Label.SKIN in moved else moved - own)
        if harmonize == 0 or not cloth.any():
            return painting
        cloth = spread_into(cloth, cutter.new, grown(cutter.new, 6))
        inputs = {"painting": painting, "cloth": cloth, "amount": harmonize}
        harmonised: Painting = context.call("harmonise", **pair, **inputs, seed=seed)
        return harmonised

    def all_else() -> tuple[list[Layer], list[Layer | None]]:
        masks = {"grid": target.window, "hole": cutter.hole, "people": cutter.people}
        filled: Painting = context.call(
            "fill_background", photo=target.photo, **masks, window=window, seed=seed
        )
        shadow = cutter.shadow(min(2 * harmonize, 1), warp.photographed(index.shape))
        return cutter.backdrop(filled), [shadow, cutter.edges_in_front(context)]

    painting, others = context.together(paint, all_else)
    below, above = others
    layers = [*below, *cutter.cut(painting), *filter(None, above)]

    # The two that come before the layout was made modest do not show the target's photo.
    pictures = {
        "source-labels": lambda: tinted(source.pixels, source.labels, LABEL_COLOURS),
        "source-fit": lambda: tinted(source.pixels, source.raster.parts, DISTINCT_COLOURS),
        "target-labels": lambda: tinted(target.pixels, target.labels, LABEL_COLOURS),
        "target-fit": lambda: tinted(target.pixels, target.raster.parts, DISTINCT_COLOURS),
        "barycentric": lambda: cv2.copyTo(body_colours, target.raster.parts),
        "warp": lambda: _draw_warp(warp, source, target),
        "layout": lambda: tinted(target.pixels, index, LABEL_COLOURS),
        "invented": lambda: tinted(target.pixels, painting.invented.view("u1"), DISTINCT_COLOURS),
    }
    for name, draw in pictures.items():
        context.step(steps + name, draw)
    return Dressed(layers, cutter.new, painting.invented & cutter.new)


def _draw_warp(warp: Warp, source: Figure, target: Figure) -> np.ndarray:
    """Real pixels, and label colours where a piece was hidden."""
    picture = np.full_like(target.pixels, 96)
    for piece in warp.pieces:
        real = source.photo.sample(piece.field, target.metre / source.fit.pixels_per_metre)
        colours = np.where(piece.shown[..., None], real, LABEL_COLOURS[piece.labels])
        np.copyto(picture[piece.area], colours, where=piece.labels[..., None] > 0)
    return picture
