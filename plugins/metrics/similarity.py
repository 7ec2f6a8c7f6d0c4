"""How alike two pictures are: SSIM and LPIPS."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import Photo, Window
from wearwhere.hooks.metrics import Metric

LARGEST = 1024  # pixels a side for VGG, which takes a gigabyte a megapixel


@hookimpl
def metrics(context: Context) -> list[Metric]:
    return [
        Metric(
            "ssim",
            "Structural similarity, Gaussian window; 1 is the same.",
            ssim,
            needs=("skimage",),
        ),
        Metric(
            "lpips",
            "Perceptual distance on VGG-16; 0 is the same.",
            partial(lpips, context),
            needs=("torch", "torchmetrics"),
        ),
    ]


def ssim(reference: np.ndarray, result: np.ndarray) -> float:
    from skimage.metrics import structural_similarity

    as_published = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    return float(structural_similarity(reference, result, channel_axis=2, **as_published))


def lpips(context: Context, reference: np.ndarray, result: np.ndarray) -> float:
    import torch

    views = [
        (photo := Photo(image)).view(Window.over(photo.box, LARGEST))
        for image in (reference, result)
    ]
    first, second = (torch.tensor(view).permute(2, 0, 1)[None].float() for view in views)
    with torch.inference_mode():
        return float(
            _network(context.models.path("vgg16"))(first, second, torch.ones_like(first[:, :1]))
        )


@cache
def _network(weights: Path) -> Any:
    from wearwhere.plugins.metrics.lpips_network import Lpips

    return Lpips(weights)
