"""Filling holes with overlapping blocks of real texture.

Blocks are chosen on a small grid and copied at full size, so the fill has the photo's own grain.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit

from wearwhere.core.imaging.regions import distance_to, grown, spread_smoothly
from wearwhere.core.imaging.window import Window

FAR = 500  # pixels across, of which each one up or down counts for several
TRIES = 96  # random donors for each block, beside those that its neighbours suggest
MOST_GAIN, MOST_TINT, PLAIN = 1.4, 1.04, 20  # times, times and levels
WEAVE = 2.5  # levels of detail under which a block is plain
HUE = 3.0  # the added cost of a wrong hue, which no gain can mend
BLAND = 100.0  # the cost of a level of detail too little
SMOOTH_TRUST = 0.15  # in a guess that was only spread from the edges


@dataclass(frozen=True, eq=False)
class Quilt:
    """Blocks of `radius` at `centres` (N, 2) on `grid`, each copied from `offsets` (N, 2) away.

    `gains` (N, 3) bring each to the shade of its new place. They are all `plain`, or may not be.
    """

    grid: Window
    radius: int
    centres: np.ndarray
    offsets: np.ndarray
    gains: np.ndarray
    plain: bool

    def draw(self, donor: np.ndarray, canvas: np.ndarray, where: np.ndarray, on: Window) -> None:
        """Copy the blocks from `donor` to `canvas` (H, W, 3), both on the grid `on`, at `where`."""
        zoom = on.scale / self.grid.scale
        centres = on.from_photo(self.grid.to_photo(self.centres))
        offsets = np.rint(self.offsets * zoom).astype(np.int64)
        _draw(donor, canvas, where, centres, offsets, self.gains, max(self.radius * zoom, 1.5))

    def tiling(self, guess: np.ndarray, where: np.ndarray) -> np.ndarray:
        """Levels (H, W, 3) by which plain blocks leave the `guess`, and would show as tiles.

        The guess and the mask `where` are on the grid.
        """
        smooth = cv2.GaussianBlur(guess, (0, 0), 1.2)
        weave = _weave(guess)
        tiles, woven = smooth.copy(), weave.copy()
        self.draw(smooth, tiles, where, self.grid)
        self.draw(weave, woven, where, self.grid)
        woven = cv2.blur(cv2.cvtColor(woven, cv2.COLOR_RGB2GRAY), (5, 5))
        plain = (2 - woven / np.float32(WEAVE)).clip(self.plain, 1)
        return cv2.subtract(tiles, smooth, dtype=cv2.CV_32F) * cv2.merge([plain] * 3)


def _weave(picture: np.ndarray) -> np.ndarray:
    """(H, W, 3) uint8: levels of fine detail around each pixel."""
    return cv2.blur(cv2.absdiff(picture, cv2.blur(picture, (7, 7))), (7, 7))


def plan_quilt(
    guess: np.ndarray,
    hole: np.ndarray,
    donors: np.ndarray,
    grid: Window,
    radius: int,
    seed: int,
    level: float = 0.0,
    trust: float = SMOOTH_TRUST,
    cloth: bool = False,
) -> Quilt | None:
    """Cover `hole` from `donors`, or None where those are too thin for a block.

    `guess` (H, W, 3) uint8 is real at `donors` and a smooth estimate in `hole`. `level`, from 0 to
    1, is how much to prefer donors at the same height, as scenery does. `trust` is the estimate's
    weight, against 1 for a real pixel.
    """
    square = np.ones((2 * radius + 1,) * 2, np.uint8)
    whole = cv2.erode(donors.view(np.uint8), square, borderValue=(0,)).view(bool)
    if whole.sum() < radius**2:
        return None
    calm = _unruffled(whole, guess) if cloth else None
    whole = whole if calm is None else calm
    lattice = np.zeros_like(hole)
    lattice[::radius, ::radius] = True
    rows, columns = np.nonzero(lattice & grown(hole, radius))
    order = np.argsort(distance_to(donors)[rows, columns], kind="stable")  # from the edge inward
    centres = np.stack([columns, rows], axis=1)[order]
    weights = np.where(donors, 1, hole * trust).astype(np.float32)
    places = np.ascontiguousarray(np.argwhere(whole)[:, ::-1])
    grain, wanted = np.zeros(hole.shape, np.uint8), np.zeros(len(centres), np.float32)
    if cloth and calm is None:
        grain = _grain(guess)
        wanted = spread_smoothly(cv2.merge([grain] * 3), whole)[centres[:, 1], centres[:, 0], 0]
    offsets, gains = _choose(
        guess.astype(np.float32),
        weights,
        whole,
        places,
        centres,
        grain,
        wanted,
        radius,
        level,
        seed,
    )
    return Quilt(grid, radius, centres, offsets, gains, calm is not None)


def _grain(picture: np.ndarray) -> np.ndarray:
    """(H, W) uint8: the detail that is everywhere around a pixel, unlike a seam or a fold."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    detail = cv2.blur(cv2.absdiff(grey, cv2.blur(grey, (5, 5))), (3, 3))
    return cv2.blur(cv2.erode(detail, np.ones((9, 9))), (5, 5))


def _unruffled(blocks: np.ndarray, cloth: np.ndarray) -> np.ndarray | None:
    """Of a plain cloth, only the calm `blocks`: pieces of its folds would look crumpled."""
    weave = cv2.cvtColor(_weave(cloth), cv2.COLOR_RGB2GRAY)
    calm, busy = np.percentile(weave[blocks], (30, 80))
    plain = calm < (2 if busy < 6 * WEAVE else 1.5) * WEAVE
    return blocks & (weave <= calm + 1) if plain else None


@njit(cache=True, nogil=True, fastmath=True)
def _choose(
    image: np.ndarray,
    trust: np.ndarray,
    whole: np.ndarray,
    places: np.ndarray,
    centres: np.ndarray,
    grain: np.ndarray,
    wanted: np.ndarray,
    radius: int,
    level: float,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    np.random.seed(seed)
    height, width = trust.shape
    offsets, gains = np.zeros_like(centres), np.ones((len(centres), 3), np.float32)
    chosen = np.full((height // radius + 3, width // radius + 3), -1)
    for block, (x, y) in enumerate(centres):
        top, bottom = max(y - radius, 0), min(y + radius + 1, height)
        left, right = max(x - radius, 0), min(x + radius + 1, width)
        least = 1e30
        for attempt in range(9 + TRIES + 16):
            favour = 1.0
            if attempt < 9:  # a neighbour's offset continues its texture unbroken
                other = chosen[y // radius + attempt // 3, x // radius + attempt % 3]
                if other < 0:
                    continue
                dx, dy, favour = offsets[other, 0], offsets[other, 1], 0.7
            elif attempt < 9 + TRIES // 4:
                place = np.random.randint(len(places))
                dx, dy = places[place, 0] - x, places[place, 1] - y
            elif attempt < 9 + TRIES:
                spread = radius * (3 + 3 * (attempt % 4))
                dx = int(np.random.normal(0, spread))
                dy = int(np.random.normal(0, spread * (1 - level * (attempt % 3 > 0))))
            else:
                dx = offsets[block, 0] + np.random.randint(-2, 3)
                dy = offsets[block, 1] + np.random.randint(-2, 3)
            if not (0 <= x + dx < width and 0 <= y + dy < height and whole[y + dy, x + dx]):
                continue
            # From far away, a block that matches at its rim is part of something else.
            distance = abs(dx) + (1 + 8 * level) * abs(dy)
            cost = 4 * distance + 0.3 * max(distance - FAR, 0) ** 2
            # The plainest block would always be nearest to a smooth guess.
            cost += BLAND * radius**2 * max(wanted[block] - grain[y + dy, x + dx], 0) ** 2
            for i in range(top, bottom, 2):
                for j in range(left + (i // 2) % 2, right, 2):
                    total = squares = 0.0
                    for c in range(3):
                        miss = image[i, j, c] - image[i + dy, j + dx, c]
                        total, squares = total + miss, squares + miss**2
                    cost += trust[i, j] * (squares + HUE * (squares - total**2 / 3))
                if cost * favour >= least:
                    break
            if cost * favour < least:
                least, offsets[block, 0], offsets[block, 1] = cost * favour, dx, dy
        chosen[y // radius + 1, x // radius + 1] = block
        dx, dy = offsets[block]
        donor = image[top + dy : bottom + dy, left + dx : right + dx]
        gains[block] = _gains(image[top:bottom, left:right], donor, trust[top:bottom, left:right])
        for i in range(top, bottom):
            for j in range(left, right):
                if 0 < trust[i, j] < 0.5:
                    trust[i, j] = 0.5
                    for c in range(3):
                        image[i, j, c] = gains[block, c] * image[i + dy, j + dx, c]
    return offsets, gains


@njit(cache=True, nogil=True, fastmath=True)
def _gains(wanted: np.ndarray, donor: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """(3,): in full for plain blocks. A pattern's blocks differ by nature, and are left."""
    sums, total = np.zeros((3, 3), np.float32), trust.sum() + 1e-6
    for i in range(trust.shape[0]):
        for j in range(trust.shape[1]):
            for c in range(3):
                sums[0, c] += trust[i, j] * wanted[i, j, c]
                sums[1, c] += trust[i, j] * donor[i, j, c]
                sums[2, c] += trust[i, j] * (wanted[i, j, c] - donor[i, j, c]) ** 2
    ours, theirs, misses = sums / total
    unexplained = (misses - (ours - theirs) ** 2).mean()
    light = (ours.mean() + 8) / (theirs.mean() + 8)
    tint = ((ours + 40) / (light * theirs + 40)).clip(1 / MOST_TINT, MOST_TINT)
    gains = tint * min(max(light, 1 / MOST_GAIN), MOST_GAIN)
    return gains ** (1 / (1 + unexplained / PLAIN**2))


@njit(cache=True, nogil=True, fastmath=True)
def _draw(
    donor: np.ndarray,
    canvas: np.ndarray,
    where: np.ndarray,
    centres: np.ndarray,
    offsets: np.ndarray,
    gains: np.ndarray,
    radius: float,
) -> None:
    height, width = where.shape
    sums = np.zeros((height, width, 4), np.float32)
    for block, (x, y) in enumerate(centres):
        dx, dy = offsets[block]
        for i in range(max(int(y - radius), 0, -dy), min(int(y + radius) + 1, height, height - dy)):
            for j in range(
                max(int(x - radius), 0, -dx), min(int(x + radius) + 1, width, width - dx)
            ):
                if where[i, j]:
                    # A steep window: a wide cross-fade would average the grain away.
                    weight = (
                        max(1 - abs(i - y) / radius, 0) * max(1 - abs(j - x) / radius, 0)
                    ) ** 2
                    sums[i, j, 3] += weight
                    for c in range(3):
                        sums[i, j, c] += weight * gains[block, c] * donor[i + dy, j + dx, c]
    for i in range(height):
        for j in range(width):
            if sums[i, j, 3] > 1e-4:
                for c in range(3):
                    canvas[i, j, c] = min(sums[i, j, c] / sums[i, j, 3] + 0.5, 255)
