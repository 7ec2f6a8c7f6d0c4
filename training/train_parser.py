"""Train the parser and the head finder: `python -m training.train_parser DATA WORK`.

WORK keeps the features and a checkpoint, so the same command resumes a run that was stopped.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import trange

from training.optimiser import optimisers
from training.parser_data import body_parts, kept, sample, training_subjects
from training.parser_network import HeadFinder, Parser
from training.parser_targets import example
from wearwhere.core import Host
from wearwhere.core.files import written_whole
from wearwhere.hooks.labels import Label
from wearwhere.plugins.perception.backbone import CHANNELS
from wearwhere.plugins.perception.network import HEAD_FINDER, PARSER
from wearwhere.plugins.perception.prompt import OUTPUT_CELLS, PROMPT_CELLS, PROMPT_CHANNELS

BATCH = 8
LEARNING_RATE = 3e-3
FINE_PATCHES = (14, 11)  # the edge decoder is the costly part, so it learns on a piece of each crop
RARE = [Label.ACCESSORIES, Label.HEADWEAR, Label.BELT, Label.SCARF, Label.SHOES, Label.HANDS]
STEP = OUTPUT_CELLS // PROMPT_CELLS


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


def losses(parser: Parser, finder: HeadFinder, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    features = batch["features"].float()
    # Dropping channels stops the head from learning its few hundred outfits by heart.
    features *= F.dropout(torch.ones_like(features[:, :1, :1]), 0.25)
    found, (bumps, sizes) = finder(features), batch["heads"].unbind(1)
    coarse, parts, detail = parser.coarse(features, batch["prompt"])
    labels, own = batch["labels"].long(), batch["own"].float()
    image = batch["image"].permute(0, 3, 1, 2).float()

    rows, columns = (PROMPT_CELLS * n for n in FINE_PATCHES)
    corners = [
        [int(torch.randint(n + 1, ())) for n in (coarse.shape[2] - rows, coarse.shape[3] - columns)]
        for _ in features
    ]

    def piece(maps: Tensor, zoom: int) -> Tensor:
        cuts = [
            each[..., zoom * y : zoom * (y + rows), zoom * x : zoom * (x + columns)]
            for each, (y, x) in zip(maps.unbind(), corners, strict=True)
        ]
        cut = torch.stack(cuts)
        return cut.contiguous(memory_format=torch.channels_last) if cut.ndim == 4 else cut

    fine = parser.fine(piece(coarse, 1), piece(detail, 1), piece(image, STEP))
    centres = labels[:, STEP // 2 :: STEP, STEP // 2 :: STEP]
    on_body = batch["parts"] > 0
    part_logits = parts.permute(0, 2, 3, 1)[on_body]
    return {
        "coarse": label_loss(coarse, centres, F.avg_pool2d(own, STEP)),
        "fine": label_loss(fine, piece(labels, STEP), piece(own, STEP)),
        "parts": 0.3 * F.cross_entropy(part_logits, batch["parts"][on_body].long() - 1),
        "heads": 10 * F.binary_cross_entropy_with_logits(found[:, 0], bumps),
        "sizes": (bumps * (found[:, 1] - sizes).abs()).sum() / (5 * bumps.sum() + 1),
    }


def export(parser: Parser, finder: HeadFinder) -> None:
    features = torch.zeros(1, 20, 15, CHANNELS)
    prompt = torch.zeros(1, PROMPT_CHANNELS, 20 * PROMPT_CELLS, 15 * PROMPT_CELLS)
    image = torch.zeros(1, 3, 20 * OUTPUT_CELLS, 15 * OUTPUT_CELLS)
    for network, path, inputs in (
        (parser, PARSER, {"features": features, "prompt": prompt, "image": image}),
        (finder, HEAD_FINDER, {"features": features}),
    ):
        with written_whole(path) as partial:
            torch.onnx.export(
                network.cpu().eval(),
                tuple(inputs.values()),
                partial,
                input_names=list(inputs),
                dynamic_axes={
                    name: {
                        axis: f"{name}{axis}" for axis in ((1, 2) if name == "features" else (2, 3))
                    }
                    for name in inputs
                },
                opset_version=17,
                dynamo=False,
            )


def train(data: Path, work: Path, scenes: int, steps: int) -> None:
    models = Host().models
    subjects = training_subjects(models, data, work)
    parts = body_parts(subjects, work)
    rows = np.array(
        kept(
            work / f"rows-{scenes}.pkl",
            lambda: [len(sample(models, subjects, work, n)[2]) for n in trange(scenes)],
        )
    )
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    parser, finder = Parser(), HeadFinder()
    networks = nn.ModuleList([parser, finder]).to(device, memory_format=torch.channels_last)
    learners = [networks, *optimisers(networks)]
    checkpoint, done = work / "parser.pt", 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint, device)
        for learner, state in zip(learners, states, strict=True):
            learner.load_state_dict(state)

    recent = defaultdict(list)
    for step in range(done + 1, steps + 1):
        random = np.random.default_rng(step)
        examples = []
        for number in random.choice(np.flatnonzero(rows == random.choice(rows)), BATCH):
            scene, image, features = sample(models, subjects, work, int(number))
            examples.append(example(scene, subjects, parts, random))
            examples[-1] |= {"image": image, "features": features}
        batch = {k: v.to(device) for k, v in torch.utils.data.default_collate(examples).items()}
        terms = losses(parser, finder, batch)
        networks.zero_grad()
        sum(terms.values()).backward()
        for optimiser in learners[1:]:
            for group in optimiser.param_groups:
                group["lr"] = LEARNING_RATE * min(step / 50, 1, (1.01 - step / steps) / 0.7)
            optimiser.step()
        for name, value in terms.items():
            recent[name].append(value.item())
        if step % 100 == 0 or step == steps:
            means = " ".join(f"{name} {np.mean(values):.3f}" for name, values in recent.items())
            print(time.strftime("%X"), step, means, flush=True)
            recent.clear()
            with written_whole(checkpoint) as partial:
                torch.save((step, [learner.state_dict() for learner in learners]), partial)
    export(parser, finder)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that holds street/")
    options.add_argument("work", type=Path, help="a folder with 11 GB free")
    options.add_argument("--scenes", type=int, default=6318)
    options.add_argument("--steps", type=int, default=5000)
    train(**vars(options.parse_args()))
