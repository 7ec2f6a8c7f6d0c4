"""DINOv2-small in PyTorch, as the product's graph computes it, with low-rank changes to learn."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from wearwhere.core.imaging import IMAGENET_DEVIATION, IMAGENET_MEAN
from wearwhere.plugins.perception.backbone import PATCH, TAPPED_LAYERS, WIDTH
from wearwhere.plugins.perception.backbone_graph import HEADS

RANK, FIRST_TUNED = 16, 4
PROJECTIONS = tuple(f"attention.attention.{name}" for name in ("query", "key", "value"))
MATRICES = (*PROJECTIONS, "attention.output.dense", "mlp.fc1", "mlp.fc2")


class TunableBackbone(nn.Module):
    def __init__(self, path: Path, device: str) -> None:
        super().__init__()
        self._frozen = load_file(path, device)
        layers = range(FIRST_TUNED, max(TAPPED_LAYERS) + 1)
        self._tuned = [f"encoder.layer.{n}.{matrix}" for n in layers for matrix in MATRICES]
        shapes = [self._frozen[f"{name}.weight"].shape for name in self._tuned]
        self.ups = nn.ParameterList(torch.zeros(rows, RANK) for rows, _ in shapes)
        self.downs = nn.ParameterList(torch.randn(RANK, n) / n**0.5 for _, n in shapes)

    def forward(self, pixels: Tensor) -> Tensor:
        """(B, 14 h, 14 w, 3) from 0 to 255, as (B, h, w, CHANNELS)."""
        weights, taps = self._frozen, []
        mean, deviation = (pixels.new_tensor(v) for v in (IMAGENET_MEAN, IMAGENET_DEVIATION))
        image = ((pixels - mean) / deviation).permute(0, 3, 1, 2)
        patches = F.conv2d(image, *self._pair("embeddings.patch_embeddings.projection"), PATCH)
        positions, grid = weights["embeddings.position_embeddings"], patches.shape[2:]
        side = round((positions.shape[1] - 1) ** 0.5)
        table = positions[:, 1:].mT.reshape(1, WIDTH, side, side)
        patches = (patches + F.interpolate(table, grid, mode="bilinear")).flatten(2).mT
        first = (weights["embeddings.cls_token"] + positions[:, :1]).expand(len(pixels), -1, -1)
        x = torch.cat([first, patches], 1)
        for layer in range(max(TAPPED_LAYERS) + 1):
            x = self._block(x, f"encoder.layer.{layer}.")
            if layer in TAPPED_LAYERS:
                taps.append(F.layer_norm(x[:, 1:], (WIDTH,), eps=1e-6))
        return torch.cat(taps, 2).unflatten(1, grid)

    def changes(self) -> dict[str, np.ndarray]:
        """Each tuned matrix gains its `up` times its `down`."""
        return {
            f"{name}.{end}": factor.detach().half().cpu().numpy()
            for end, factors in (("up", self.ups), ("down", self.downs))
            for name, factor in zip(self._tuned, factors, strict=True)
        }

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._frozen[f"{name}.weight"], self._frozen[f"{name}.bias"]

    def _linear(self, x: Tensor, name: str) -> Tensor:
        y = F.linear(x, *self._pair(name))
        if name in self._tuned:
            n = self._tuned.index(name)
            y = y + F.linear(F.linear(x, self.downs[n]), self.ups[n])
        return y

    def _block(self, x: Tensor, at: str) -> Tensor:
        normed = F.layer_norm(x, (WIDTH,), *self._pair(f"{at}norm1"), 1e-6)
        heads = [self._linear(normed, at + name).unflatten(2, (HEADS, -1)) for name in PROJECTIONS]
        queries, keys, values = (each.transpose(1, 2) for each in heads)
        # Written out, because PyTorch's fused attention is slow in bfloat16 on a CPU.
        attended = (queries * (WIDTH // HEADS) ** -0.5 @ keys.mT).softmax(3) @ values
        mixed = self._linear(attended.transpose(1, 2).flatten(2), f"{at}attention.output.dense")
        x = torch.addcmul(x, mixed, self._frozen[f"{at}layer_scale1.lambda1"])
        normed = F.layer_norm(x, (WIDTH,), *self._pair(f"{at}norm2"), 1e-6)
        mixed = self._linear(F.gelu(self._linear(normed, f"{at}mlp.fc1")), f"{at}mlp.fc2")
        return torch.addcmul(x, mixed, self._frozen[f"{at}layer_scale2.lambda1"])
