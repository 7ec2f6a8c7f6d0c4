"""The `lay_pixels` hook: real pixels, read once at full size, then quilted."""

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    Window,
    area_around,
    blend,
    crisp_alpha,
    grown,
    softened,
    spread_nearest,
    spread_smoothly,
)
from wearwhere.core.imaging.quilt import SMOOTH_TRUST
from wearwhere.hooks.figures import Figure, Painting, Section, Warp
from wearwhere.hooks.heads import WORN_ON_HEAD
from wearwhere.hooks.labels import ALL_SKIN, GARMENTS, Label, Labels, among
from wearwhere.hooks.synthesis import laid
from wearwhere.plugins.appearance_transfer.canvas import Canvas
from wearwhere.plugins.appearance_transfer.cloth import MATERIAL, OVERHANG, Swatch, swatches
from wearwhere.plugins.appearance_transfer.face import by_landmarks, inlay, moves_alone
from wearwhere.plugins.appearance_transfer.inventing import continued, invent
from wearwhere.plugins.appearance_transfer.lifted import cloth_and_flesh
from wearwhere.plugins.appearance_transfer.overlaps import Overlaps
from wearwhere.plugins.appearance_transfer.skin import (
    SEAM,
    between_straps,
    retoned,
    roundness,
    seam_gain,
    skin_tone,
    unbleached,
    upper_tone,
)


@hookimpl
def lay_pixels(
    context: Context,
    source: Figure,
    target: Figure,
    warp: Warp,
    layout: Labels,
    moved: frozenset[Label],
    body_colours: np.ndarray,
    window: Window,
    seed: int,
    whole: bool,
) -> Painting:
    painter = _Painter(context, source, target, layout.on(target.window), moved, window)
    painter.lay(warp)
    if whole:
        painter.complete(warp, body_colours, seed)
    canvas = painter.canvas
    return Painting(canvas.pixels, window, painter.holes, painter.alpha, canvas.cloth)


@hookimpl
def synthesise(
    context: Context,
    source: Figure,
    target: Figure,
    warp: Warp,
    layout: Labels,
    moved: frozenset[Label],
    body_colours: np.ndarray,
    window: Window,
    seed: int,
) -> Painting:
    """Without learning, the pixels stay as they were laid."""
    return laid(context, source, target, warp, layout, moved, body_colours, window, seed)


class _Painter:
    """`holes`, on the working grid, is what no real pixel has been laid on."""

    def __init__(
        self,
        context: Context,
        source: Figure,
        target: Figure,
        labels: np.ndarray,
        moved: frozenset[Label],
        window: Window,
    ) -> None:
        self._context, self._source, self._target = context, source, target
        self._labels, self._moved = labels, moved
        self._kept, self._skin = target.kept_in(labels, moved), among(labels, ALL_SKIN)
        self._new = (labels > 0) & ~self._kept
        self._tones = skin_tone(source), unbleached(skin_tone(target))
        # Legs and arms each have one tone, or it would change at every joint.
        self._halves = [skin_tone(source, own) for own in (ALL_SKIN - {Label.LEGS}, {Label.LEGS})]
        self._upper = upper_tone(source, target)
        self.canvas = Canvas(target.photo.pixels[window.slices].copy(), window, target.window)
        self.alpha = crisp_alpha(self._new, target.window, window)
        self.holes = self._new.copy()

    def lay(self, warp: Warp) -> None:
        context, target, labels, moved = self._context, self._target, self._labels, self._moved
        own_hands = self._new & (labels == Label.HANDS) & (target.labels == Label.HANDS)
        wanted = MATERIAL.take(labels) * (self._new & ~own_hands & among(labels, moved | ALL_SKIN))
        if by_landmarks(self._source, target):
            wanted *= labels != Label.FACE
        cloth, flesh = cloth_and_flesh(context, self._source, target, warp, moved)
        # An edge that drew back from something kept must not uncover the old clothes.
        lower = among(labels, ALL_SKIN | GARMENTS) & ~grown(among(target.labels, moved), 2)
        if moved & WORN_ON_HEAD:
            lower |= (labels == Label.FACE) & (target.labels == Label.FACE)
        beneath = ((labels == 0) & ~target.blocked) | (self._kept & lower)
        cut = swatches(context, warp, cloth, flesh, wanted, beneath, target.metre)
        read = dict(zip(cut, context.each(self._read, cut), strict=True))
        for swatch in cut:
            if swatch.material != Label.SKIN:
                self._lay(swatch, *read[swatch])
        self._restore_own_skin()
        for swatch in cut:
            if swatch.material == Label.SKIN:
                self._lay(swatch, *read[swatch])
            self.holes[swatch.area] &= ~swatch.mask
        self._retone_hands(own_hands)
        self.holes &= ~own_hands
        if moves_alone(moved):
            face = labels == Label.FACE
            inlay(self.canvas, self._source, target, face & ~self.holes, moved)
            self.holes &= ~face

    def complete(self, warp: Warp, body_colours: np.ndarray, seed: int) -> None:
        canvas, holes, skin, metre = self.canvas, self.holes, self._skin, self._target.metre
        real = (self._new & ~holes) | (grown(self._kept, -2) & ~canvas.clothed & ~canvas.fleshed)
        tone = self._tones[Label.SKIN not in self._moved]
        bared = holes & skin & (tone is not None)
        overlaps = Overlaps(self._target, warp, self._labels, self._new)
        arms = overlaps.arms
        guess = continued(canvas.small(), holes & ~bared, real, self._labels, body_colours, arms)
        if tone is not None and bared.any():
            area = area_around(bared, 12)
            guess[bared] = _rounded_skin(guess[area], bared[area], (real & skin)[area], tone, metre)
        invent(
            self._context, canvas, guess, holes, real, self._labels, arms, SMOOTH_TRUST, metre, seed
        )
        _match_skin(canvas, self._new & skin, self._target, self._kept & skin)
        overlaps.shade(canvas)

    def _read(self, swatch: Swatch) -> tuple[np.ndarray, np.ndarray]:
        """Its colours and its real edge's alpha, at full size."""
        canvas, (theirs, ours) = self.canvas, self._tones
        ours = self._upper if swatch.section < Section.LEFT_THIGH else ours
        colours = swatch.lifted.colours_at(canvas.enlarged(swatch.area, swatch.field))
        if swatch.material in (Label.SKIN, Label.SHOES) and Label.SKIN not in self._moved:
            own = self._halves[swatch.section >= Section.LEFT_THIGH]
            was = theirs if own is None else own
            if ours is not None and was is not None and swatch.material == Label.SKIN:
                colours = retoned(colours, was, ours)
            elif ours is not None and own is not None:
                shoe = canvas.outline(swatch.area, swatch.mask) > 127
                colours = blend(
                    colours, retoned(colours, own, ours), between_straps(colours, shoe, own)
                )
        return colours, swatch.lifted.alpha_at(canvas.enlarged(swatch.area, swatch.edge_field))

    def _lay(self, swatch: Swatch, colours: np.ndarray, matte: np.ndarray) -> None:
        canvas, area, mask = self.canvas, swatch.area, swatch.mask
        outer = softened(spread_nearest(~self._new[area], ~mask), 1)
        canvas.mix(self.alpha, area, matte, swatch.real * outer)
        if swatch.material == Label.SKIN:
            canvas.mix(canvas.cloth, area, ~matte, swatch.real * (1 - outer))
            canvas.lay_skin(area, colours, mask)
        else:
            alpha = blend(canvas.outline(area, mask), matte, canvas.enlarged(area, swatch.real))
            canvas.lay_cloth(area, colours, mask, alpha)

    def _restore_own_skin(self) -> None:
        """Where new skin will run on from the target's, take the cloth's overhang off that."""
        canvas, target = self.canvas, self._target
        own = grown(self._kept & self._skin, -2)
        own &= grown(self._new & self._skin, SEAM * target.metre + 2 * OVERHANG)
        if own.any():
            area = area_around(own, 4)
            original = target.photo.pixels[canvas.window.slices][canvas.under(area)]
            canvas.paint_skin(area, original, softened(own[area], 0.8))
            canvas.fleshed |= own

    def _retone_hands(self, hands: np.ndarray) -> None:
        """With the skin moved, the target's hands keep their shape and take the source's tone."""
        if hands.any():
            canvas, area = self.canvas, area_around(hands, 2 * OVERHANG)
            colours = self._target.photo.view(canvas.window.part(canvas.under(area)))
            was = skin_tone(self._target, {Label.HANDS})  # they may be far paler than the face
            if was is not None and self._tones[0] is not None:
                colours = retoned(colours, was, self._tones[0])
            canvas.lay_skin(area, colours, hands[area])


def _rounded_skin(
    colours: np.ndarray, hole: np.ndarray, real: np.ndarray, tone: np.ndarray, metre: float
) -> np.ndarray:
    """Skin for `hole`: the colour of the `real` skin beside it, fading to `tone`, and shaded."""
    beside = grown(real, -1)
    colours = np.where(beside[..., None], colours, tone.clip(0, 255).astype(np.uint8))
    guess = spread_smoothly(colours, beside | ~grown(beside, 0.06 * metre)).astype(np.uint8)
    return cv2.multiply(guess, roundness(hole | real, metre), dtype=cv2.CV_8U)[hole]


def _match_skin(canvas: Canvas, new: np.ndarray, target: Figure, kept: np.ndarray) -> None:
    if not new.any():
        return
    area = area_around(new, 10)
    gain = seam_gain(canvas.small()[area], new[area], target.pixels[area], kept[area], target.metre)
    if gain is not None:
        pixels = canvas.pixels[canvas.under(area)]
        toned = cv2.multiply(pixels, canvas.enlarged(area, gain), dtype=cv2.CV_8U)
        canvas.paint_skin(
            area, toned, softened(new[area] | (grown(new[area], 3) & kept[area]), 0.7)
        )
