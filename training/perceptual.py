"""LPIPS as a loss."""

from training.loop import DEVICE
from wearwhere.core import Host
from wearwhere.plugins.metrics.lpips_network import Lpips


def perceptual_loss(stages: int = 3) -> Lpips:
    return Lpips(Host().models.path("vgg16"), stages).to(DEVICE)
