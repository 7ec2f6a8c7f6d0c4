"""What networks that we did not train make of a result. They do not look at the reference."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import IMAGENET_DEVIATION, IMAGENET_MEAN
from wearwhere.hooks.metrics import Metric

PERSON = 1  # among DETR's classes
DETECTOR_SIZE = 480


@hookimpl
def metrics(context: Context) -> list[Metric]:
    about = "Inception Score of the results, as one split; one picture always scores 1."
    return [
        Metric("inception", about, partial(class_chances, context), inception_score, ("timm",)),
        Metric(
            "detection",
            "DETR's best score for a person.",
            partial(detection, context),
            needs=("timm", "transformers"),
        ),
    ]


def class_chances(context: Context, _: np.ndarray, result: np.ndarray) -> np.ndarray:
    logits = _run(_inception(context.models.path("inception-v3")), result, (299, 299))
    return np.asarray(logits.softmax(1)[0], float)


def inception_score(rows: Sequence[np.ndarray]) -> float:
    chances = np.array(rows) + 1e-30
    return float(np.exp((chances * np.log(chances / chances.mean(axis=0))).sum(axis=1).mean()))


def detection(context: Context, _: np.ndarray, result: np.ndarray) -> float:
    height, width = (
        max(round(n * DETECTOR_SIZE / max(result.shape)), 32) for n in result.shape[:2]
    )
    detector = _detector(*(context.models.path(name) for name in ("detr", "detr-config")))
    return float(_run(detector, result, (width, height)).logits.softmax(2)[..., PERSON].max())


def _run(network: Any, image: np.ndarray, size: tuple[int, int]) -> Any:
    import torch

    pixels = np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BICUBIC))
    with torch.inference_mode():
        return network(
            torch.tensor((pixels - IMAGENET_MEAN) / IMAGENET_DEVIATION).permute(2, 0, 1)[None]
        )


@cache
def _inception(weights: Path) -> Any:
    import timm

    return timm.create_model(
        "inception_v3.tv_in1k", True, pretrained_cfg_overlay={"file": str(weights)}
    ).eval()


@cache
def _detector(weights: Path, settings: Path) -> Any:
    from safetensors.torch import load_file
    from transformers import DetrConfig, DetrForObjectDetection

    config = DetrConfig.from_json_file(settings)
    return DetrForObjectDetection.from_pretrained(
        None, config=config, state_dict=load_file(weights)
    ).eval()
