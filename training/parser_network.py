"""The parser: a prompted head on the frozen backbone."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wearwhere.hooks.labels import Label, Part
from wearwhere.plugins.perception.backbone import CHANNELS
from wearwhere.plugins.perception.prompt import PROMPT_CHANNELS

WIDTH = 128
BLOCKS = 3
ATTENTION_HEADS = 4
DETAIL = 32
LABELS = len(Label)  # the background's slot holds the logit of "this is the prompted person"


def conv(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    size = 2 + stride  # an even kernel keeps a halved grid centred
    layer = nn.Conv2d(inputs, outputs, size, stride, 1, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def doubled(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2.0, mode="bilinear")


class Block(nn.Module):
    """Mixes tokens (B, h, w, WIDTH) with their neighbours, then with the whole crop."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Conv2d(WIDTH, WIDTH, 3, padding=1, groups=WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.ask, self.offer = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 2 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.near(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        batch, rows, columns, _ = x.shape
        normed, size = self.norm(x), WIDTH // ATTENTION_HEADS
        # Keys are pooled, which quarters the cost of attention.
        pooled = F.avg_pool2d(normed.permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)
        queries = self.ask(normed).reshape(batch, -1, ATTENTION_HEADS, size).transpose(1, 2)
        offers = self.offer(pooled).reshape(batch, -1, 2, ATTENTION_HEADS, size)
        attended = F.scaled_dot_product_attention(queries, *offers.permute(2, 0, 3, 1, 4).unbind())
        x = x + self.merge(attended.transpose(1, 2).reshape(batch, rows, columns, -1))
        return x + self.mlp(x)


class Parser(nn.Module):
    """Decides on patches what is where, then finds the edges in the image at 8 times that grid."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(CHANNELS, WIDTH)
        self.embed_prompt = nn.Conv2d(PROMPT_CHANNELS, WIDTH, 6, 2, 2)
        self.blocks = nn.Sequential(*(Block() for _ in range(BLOCKS)), nn.LayerNorm(WIDTH))
        self.read = nn.Linear(WIDTH, 4 * (LABELS + len(Part) + DETAIL))
        self.see8, self.see4, self.see2 = conv(3, 8), conv(8, 16, 2), conv(16, 32, 2)
        self.mix2 = nn.Sequential(conv(DETAIL + 32, 48), conv(48, 32))
        self.mix4 = nn.Sequential(conv(32 + 16, 32), conv(32, 16))
        self.mix8 = conv(16 + 8, 16)
        self.correct4, self.correct8 = nn.Conv2d(16, LABELS, 1), nn.Conv2d(16, LABELS, 1)

    def coarse(self, features: Tensor, prompt: Tensor) -> list[Tensor]:
        """Label logits, part logits and detail features, each (B, C, 2 h, 2 w)."""
        tokens = self.embed(features) + 3 * self.embed_prompt(prompt).permute(0, 2, 3, 1)
        cells = F.pixel_shuffle(self.read(self.blocks(tokens)).permute(0, 3, 1, 2), 2)
        return list(cells.split([LABELS, len(Part), DETAIL], dim=1))

    def fine(self, labels: Tensor, detail: Tensor, image: Tensor) -> Tensor:
        """Label logits on the grid of `image` (B, 3, 8 h, 8 w), which runs from 0 to 255."""
        at8 = self.see8(image / 64 - 2)
        at4 = self.see4(at8)
        mixed = self.mix2(torch.cat([detail, self.see2(at4)], 1))
        mixed = self.mix4(torch.cat([doubled(mixed), at4], 1))
        labels = doubled(labels) + self.correct4(mixed)
        mixed = self.mix8(torch.cat([doubled(mixed), at8], 1))
        return doubled(labels) + self.correct8(mixed)

    def forward(self, features: Tensor, prompt: Tensor, image: Tensor) -> tuple[Tensor, ...]:
        """Chances, channels last: of the person, of each label but background, and of each part."""
        labels, parts, detail = self.coarse(features, prompt)
        labels = self.fine(labels, detail, image).permute(0, 2, 3, 1)
        parts = doubled(parts).permute(0, 2, 3, 1)
        return labels[..., 0].sigmoid(), labels[..., 1:].softmax(3), parts.softmax(3)
