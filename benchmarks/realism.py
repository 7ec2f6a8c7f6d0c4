"""Whether networks that we did not train can tell results from photos. Run `transfer` first."""

from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from benchmarks.common import options, report, seeded_pairs
from wearwhere.core import Host
from wearwhere.core.imaging import IMAGENET_DEVIATION, IMAGENET_MEAN


def as_input(path: Path, size: tuple[int, int]) -> torch.Tensor:
    pixels = np.asarray(Image.open(path).convert("RGB").resize(size, Image.Resampling.BICUBIC))
    return torch.tensor((pixels - IMAGENET_MEAN) / IMAGENET_DEVIATION).permute(2, 0, 1)[None]


@torch.inference_mode()
def main(data: Path, out: Path) -> None:
    targets = [target for _, target in seeded_pairs(data)]
    sets = {"real": targets, "results": [out / f"results/{n}.png" for n in range(len(targets))]}

    dino = transformers.AutoModel.from_pretrained("facebook/dinov2-small").eval()
    features = []
    for path in tqdm([*sets["real"], *sets["results"]], leave=False):
        tokens = dino(as_input(path, (294, 448))).last_hidden_state[0]
        features.append(torch.cat([tokens[0], tokens[1:].mean(0)]).numpy())
    probe = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000))
    edited, pairs = np.repeat([0, 1], len(targets)), np.tile(np.arange(len(targets)), 2)
    right = cross_val_score(probe, np.array(features), edited, groups=pairs, cv=GroupKFold(5))
    report("Linear probe on DINOv2, share right", right.mean(), most=0.75)

    for name, paths in sets.items():
        figures = Host().score(zip(targets, paths, strict=True), ["inception", "detection"])
        report(f"Inception Score, {name}", figures["inception"])
        report(f"DETR's best person score, {name}: mean", figures["detection"])


if __name__ == "__main__":
    main(**vars(options(__doc__)))
