"""The street photos (Clothing Co-Parsing), with their tags turned into our labels."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from wearwhere.core import Host, InputError, ModelStore
from wearwhere.core.imaging import Photo, pixel_grid, read_photo, spread_nearest
from wearwhere.hooks.choice import choose
from wearwhere.hooks.labels import Label, Labels, Parts
from wearwhere.hooks.people import Face, Head, Joint, Joints
from wearwhere.plugins.body.anny_body import load_body
from wearwhere.plugins.body.fitter import fit
from wearwhere.plugins.body.rasteriser import rasterise
from wearwhere.plugins.perception import blazepose
from wearwhere.plugins.perception.face_mesh import find_hull

LABEL_OF_GROUP = {
    "background": Label.BACKGROUND,
    "hair": Label.HAIR,
    "skin": Label.SKIN,
    "upper": Label.TOP,
    "lower": Label.BOTTOM,
    "dress": Label.DRESS,
    "shoes": Label.SHOES,
    "accessory": Label.ACCESSORIES,
}
LABEL_OF_TAG = {
    **dict.fromkeys(("blazer", "cape", "cardigan", "coat", "jacket", "suit"), Label.OUTER),
    **dict.fromkeys(("bag", "purse", "wallet"), Label.BAG),
    "hat": Label.HEADWEAR,
    "skirt": Label.SKIRT,
    "belt": Label.BELT,
    "scarf": Label.SCARF,
}


@dataclass(frozen=True, eq=False)
class Subject:
    """The main person of a photo. Joints, head, parts and the split of skin are model-labelled.

    So are the `labels`, unless the data set has labelled the photo. Both maps are its size.
    """

    path: Path
    labels: np.ndarray
    parts: np.ndarray
    joints: Joints
    head: Head


def all_photos(data: Path, measuring: bool) -> list[Path]:
    """One split. Numbers ending in 1 are for measuring."""
    photos = sorted((data / "street/photos").glob("*.jpg"))
    return [path for path in photos if path.stem.endswith("1") == measuring]


def labelled_photos(data: Path, measuring: bool) -> list[Path]:
    return [path for path in all_photos(data, measuring) if _labels_file(path).exists()]


def read_labels(photo: Path) -> np.ndarray:
    """(H, W) uint8 `Label`s, where all skin is `SKIN`."""
    street = photo.parent.parent
    with (street / "tags.csv").open(newline="") as file:
        tags = list(csv.DictReader(file))
    table = np.array([LABEL_OF_TAG.get(t["tag"], LABEL_OF_GROUP[t["group"]]) for t in tags], "u1")
    return table[np.asarray(Image.open(_labels_file(photo)))]


def skin_tones() -> dict[str, float]:
    """Model-labelled, by photo: 0.5 is brown skin and 1 is dark. The photos left out are 0."""
    with Path(__file__).with_name("skin_tones.csv").open(newline="") as file:
        return {row["photo"]: float(row["depth"]) for row in csv.DictReader(file)}


def annotate(host: Host, path: Path) -> Subject | None:
    """None where there is nobody to learn from."""
    photo = read_photo(path)
    if _labels_file(path).exists():
        if not (labels := read_labels(path)).any():
            return None
        joints = _joints_in(host.models, photo, labels > 0)
        head = blazepose.head_of(joints)
        labels = _split_skin(labels, joints, head, find_hull(host.models, photo, head, joints))
        no_parts = Parts(np.zeros_like(labels), photo.window)
        body = fit(photo, load_body(), joints, Labels(labels, photo.window), no_parts)
    else:
        try:
            found = choose(host.context(), photo, None)
        except InputError:
            return None
        labels, joints, body = found.labels.on(photo.window), found.joints, found.fit
        head = blazepose.head_of(joints)
    raster = rasterise(body, photo.window)
    parts = spread_nearest(raster.parts, raster.mask) * ((labels > 0) & (labels != Label.BAG))
    return Subject(path, labels, parts, joints, head)


def _labels_file(photo: Path) -> Path:
    return photo.parent.parent / f"labels/{photo.stem}.png"


def _joints_in(models: ModelStore, photo: Photo, mask: np.ndarray) -> Joints:
    x, y, width, height = photo.window.box_of(mask)
    axis = np.array([[x + width / 2, y + height / 2], [x + width / 2, y]])
    for _ in range(3):
        sighting = blazepose.look(models, photo, axis)
        axis = sighting.axis
    return sighting.joints


def _split_skin(labels: np.ndarray, joints: Joints, head: Head, face: Face) -> np.ndarray:
    """Give each skin pixel the label of the nearest bone, and the face its hull."""
    skin = labels == Label.SKIN
    pixels = pixel_grid(labels.shape)[skin]
    bones = []  # label, start, end, radius in metres
    for side in ("LEFT", "RIGHT"):
        at = {name[len(side) + 1 :]: joints.points[Joint[name]] for name in _named(side)}
        hand = at["KNUCKLES"] - at["WRIST"]
        bones += [
            (Label.SKIN, head.centre, at["SHOULDER"], 0.05),
            (Label.SKIN, at["SHOULDER"], 0.8 * at["HIP"] + 0.2 * at["SHOULDER"], 0.0),
            (Label.SKIN, at["SHOULDER"], at["ELBOW"], 0.04),
            (Label.SKIN, at["ELBOW"], at["WRIST"] - 0.1 * hand, 0.03),
            (Label.HANDS, at["WRIST"] + 0.1 * hand, at["KNUCKLES"] + 0.6 * hand, 0.03),
            (Label.LEGS, 0.75 * at["HIP"] + 0.25 * at["KNEE"], at["KNEE"], 0.045),
            (Label.LEGS, at["KNEE"], at["ANKLE"], 0.05),
            (Label.LEGS, at["ANKLE"], at["TOE"], 0.04),
        ]
    metre = joints.pixels_per_metre
    gaps = [_distance(pixels, start, end) - radius * metre for _, start, end, radius in bones]
    split = labels.copy()
    split[skin] = np.array([bone[0] for bone in bones])[np.argmin(gaps, axis=0)]

    on_face = np.zeros(labels.shape, np.uint8)
    above_neck = head.centre - (0, 0.25 * head.size)  # takes in the ears and a bald crown
    cv2.circle(on_face, above_neck.round().astype(int).tolist(), round(0.7 * head.size), 1, -1)
    if len(face.hull):
        cv2.fillConvexPoly(on_face, face.hull.round().astype(np.int32), 1)
    split[skin & (on_face > 0) & (split != Label.HANDS)] = Label.FACE
    return split


def _named(side: str) -> list[str]:
    return [joint.name for joint in Joint if joint.name.startswith(side)]


def _distance(points: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    along = end - start
    share = np.clip((points - start) @ along / (along @ along + 1e-6), 0, 1)
    return np.linalg.norm(points - start - share[:, None] * along, axis=1)
