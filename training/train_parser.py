"""Train the parser: `python -m training.train_parser DATA WORK`."""

from pathlib import Path

import torch
from safetensors.numpy import save_file
from torch import Tensor, nn
from torch.nn import functional as F

from training.loop import DEVICE, export, fit, half_precision, thinned
from training.parser_data import Examples
from training.parser_network import Parser
from training.tunable_backbone import TunableBackbone
from training.work import options
from wearwhere.core import Host
from wearwhere.hooks.labels import Label
from wearwhere.plugins.perception.backbone import CHANNELS
from wearwhere.plugins.perception.network import PARSER, TUNING
from wearwhere.plugins.perception.prompt import OUTPUT_CELLS, PROMPT_CELLS, PROMPT_CHANNELS

STEPS, TUNING_STEPS, TUNING_RATE = 5000, 2800, 3e-4
FINE_PATCHES = (14, 11)  # the edge decoder is the costly part, so it learns on a piece of each crop
RARE = [Label.ACCESSORIES, Label.HEADWEAR, Label.BELT, Label.SCARF, Label.SHOES, Label.HANDS]
ZOOM = OUTPUT_CELLS // PROMPT_CELLS


def label_loss(logits: Tensor, labels: Tensor, own: Tensor) -> Tensor:
    """`logits` (B, 17, H, W) against `labels` (B, H, W) and `own` (B, H, W), from 0 to 1."""
    anyone = labels > 0
    # A neighbour taken for the person is the worse mistake.
    weight = 1 + (anyone & (own < 0.5)).float()
    mask = F.binary_cross_entropy_with_logits(logits[:, 0], own, weight)
    class_weights = torch.ones(len(Label), device=logits.device)
    class_weights[RARE] = 1.8
    chosen = logits.permute(0, 2, 3, 1)[anyone][:, 1:]
    kinds = F.cross_entropy(chosen, labels[anyone] - 1, class_weights[1:], reduction="sum")
    return 3 * mask + kinds / max(len(chosen), 1)


def losses(parser: Parser, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    coarse, parts, detail = parser.coarse(thinned(batch["features"]), batch["prompt"])
    labels, own = batch["labels"].long(), batch["own"].float()
    image = batch["image"].permute(0, 3, 1, 2).float()

    rows, columns = (PROMPT_CELLS * n for n in FINE_PATCHES)
    corners = [
        [int(torch.randint(n + 1, ())) for n in (coarse.shape[2] - rows, coarse.shape[3] - columns)]
        for _ in coarse
    ]

    def piece(maps: Tensor, zoom: int) -> Tensor:
        cuts = [
            each[..., zoom * y : zoom * (y + rows), zoom * x : zoom * (x + columns)]
            for each, (y, x) in zip(maps.unbind(), corners, strict=True)
        ]
        cut = torch.stack(cuts)
        return cut.contiguous(memory_format=torch.channels_last) if cut.ndim == 4 else cut

    fine = parser.fine(piece(coarse, 1), piece(detail, 1), piece(image, ZOOM))
    centres = labels[:, ZOOM // 2 :: ZOOM, ZOOM // 2 :: ZOOM]
    on_body = batch["parts"] > 0
    part_logits = parts.permute(0, 2, 3, 1)[on_body]
    return {
        "coarse": label_loss(coarse, centres, F.avg_pool2d(own, ZOOM)),
        "fine": label_loss(fine, piece(labels, ZOOM), piece(own, ZOOM)),
        "parts": 0.3 * F.cross_entropy(part_logits, batch["parts"][on_body].long() - 1),
    }


def train(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    examples, parser = Examples(data, work, DEVICE), Parser()
    fit(parser, lambda step: losses(parser, examples.batch(step)), STEPS, work / "parser.pt")
    tune(parser, examples, work)


def tune(parser: Parser, examples: Examples, work: Path) -> None:
    """Go on with the backbone learning too, and write both."""
    backbone = TunableBackbone(Host().models.path("dinov2-small"), DEVICE)

    def joint_losses(step: int) -> dict[str, Tensor]:
        parser.eval()  # these batches are too small for batch statistics
        batch = examples.new_batch(step)
        with half_precision():
            return losses(parser, batch | {"features": backbone(batch["pixels"])})

    both = nn.ModuleList([backbone, parser])
    fit(both, joint_losses, TUNING_STEPS, work / "tuned-parser.pt", TUNING_RATE)
    save_file(backbone.changes(), TUNING)
    export_parser(parser)


def export_parser(parser: Parser) -> None:
    rows, columns = 20, 15
    inputs = {
        "features": torch.zeros(1, rows, columns, CHANNELS),
        "prompt": torch.zeros(1, PROMPT_CHANNELS, rows * PROMPT_CELLS, columns * PROMPT_CELLS),
        "image": torch.zeros(1, 3, rows * OUTPUT_CELLS, columns * OUTPUT_CELLS),
    }
    export(parser, inputs, PARSER)


if __name__ == "__main__":
    train(**options(__doc__))
