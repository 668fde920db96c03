"""Times the original MIME (github.com/yhw-yhw/MIME) on random data of the real shapes.

A step is the original's own train_on_batch. Batches already lie on the device, so its loader is not timed.
`--task infer` times its own generation loop on 100 rooms with three humans each, for ten steps a room.

Three things differ, none against it:
- Its transformer is from github.com/idiap/fast-transformers, whose install compiles extensions that softmax attention
  never calls. An installed copy is used, or a checkout named fast-transformers beside --checkout.
- Its box overlap sorts corners in a CUDA extension. The stand-in here sorts them by angle.
- The debugger breakpoints and the printing in its generation loop are turned off.
"""

import argparse
import contextlib
import importlib
import json
import resource
import statistics
import sys
import time
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

import numpy as np
import torch
import yaml
from torch import Tensor

BATCH = {"small": 32, "paper": 128}
CLASSES = 23  # bedrooms: 21 furniture types, start, end; the network adds 4 contact classes
PADDED_BOXES = 8  # the median longest sequence in batches of 128 real bedrooms
MASK_SIDE = 64
GENERATED_ROOMS = 100
HUMANS = 3
SAMPLING_STEPS = 10
BOUNDS = {
    "translations": ([-2.8, 0, -2.8], [2.8, 3.6, 2.8]),
    "sizes": ([0.04, 0.02, 0.02], [2.9, 1.8, 1.7]),
    "angles": ([-np.pi], [np.pi]),
}
COMPILED_PARTS = (
    "aggregate.aggregate_cpu",
    "causal_product.causal_product_cpu",
    "clustering.hamming.cluster_cpu",
    "hashing.hash_cpu",
    "local_product.local_product_cpu",
    "sparse_product.clustered_sparse_product_cpu",
    "sparse_product.sparse_product_cpu",
)


def sort_corners(corners: Tensor, valid: Tensor, count: Tensor) -> Tensor:
    """Nine indices for each pair: the valid corners in order, the first again, then one that is zeroed."""
    order = torch.atan2(corners[..., 1], corners[..., 0]).masked_fill(~valid, 9).argsort(-1)
    slots = torch.arange(9, device=corners.device)
    spare = 8 + valid[..., 8:].int().argmin(-1, keepdim=True)
    count = count[..., None].clamp(max=8)
    closed = torch.where(slots == count, order[..., :1], order[..., :9])
    return torch.where((slots > count) | (count < 3), spare, closed)


def import_networks(checkout: Path) -> ModuleType:
    sys.dont_write_bytecode = True
    sys.path[:0] = [str(checkout), str(checkout.parent / "fast-transformers")]
    unused = [f"fast_transformers.{part}" for part in COMPILED_PARTS]
    for name in [*unused, "wandb", "pdb", "scene_synthesis.losses.interaction_loss"]:
        sys.modules[name] = MagicMock(set_trace=lambda: None)
    sys.modules["thirdparty.Rotated_IoU.cuda_op.cuda_ext"] = MagicMock(sort_v=sort_corners)
    vars(np).setdefault("int", int)  # Gone since NumPy 1.24.
    return importlib.import_module("scene_synthesis.networks")


def in_metres(boxes: dict[str, Any]) -> dict[str, Any]:
    return {
        key: (value + 1) / 2 * np.subtract(*BOUNDS[key][::-1]) + BOUNDS[key][0] if key in BOUNDS else value
        for key, value in boxes.items()
    }


def generate(model: torch.nn.Module, device: torch.device, rooms: int) -> None:
    for _ in range(rooms):
        humans = {key: 2 * torch.rand(1, HUMANS, len(least), device=device) - 1 for key, (least, _) in BOUNDS.items()}
        humans["class_labels"] = torch.eye(CLASSES + 4, device=device)[None, CLASSES : CLASSES + HUMANS]
        with contextlib.redirect_stdout(None):
            model.generate_boxes_with_contact_humans(
                humans,
                (torch.rand(1, 2, MASK_SIDE, MASK_SIDE) < 0.5).float(),
                max_boxes=SAMPLING_STEPS,
                device=device,
                input_all_humans="RandomFreeNonOccupiedContactPEOnlyOne",
                dataset=SimpleNamespace(post_process=in_metres),
            )


def random_batch(size: int, device: torch.device) -> dict[str, Tensor]:
    """Sequences average about 3.5 boxes, as in 3D-FRONT bedrooms; the first one fills the padded length."""
    lengths = torch.poisson(torch.full((size,), 3.5)).clamp(max=PADDED_BOXES)
    lengths[0] = PADDED_BOXES
    valid = (torch.arange(PADDED_BOXES) < lengths[:, None])[..., None]
    one_hot = torch.eye(CLASSES + 4)
    batch = {
        "lengths": lengths,
        "room_layout": (torch.rand(size, 2, MASK_SIDE, MASK_SIDE) < 0.5).float(),
        "class_labels": one_hot[torch.randint(CLASSES - 2, (size, PADDED_BOXES))] * valid,
        "class_labels_tr": one_hot[torch.randint(CLASSES - 2, (size, 1))],
        "human_anchor_flag": (torch.arange(PADDED_BOXES) == lengths[:, None] - 1)[..., None].float(),
    }
    for key, width in (("translations", 3), ("sizes", 3), ("angles", 1)):
        batch[key] = (2 * torch.rand(size, PADDED_BOXES, width) - 1) * valid
        batch[f"{key}_tr"] = 2 * torch.rand(size, 1, width) - 1
    return {key: value.to(device) for key, value in batch.items()}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--checkout", type=Path, required=True)
    parser.add_argument("--recipe", choices=("bedrooms",), default="bedrooms")
    parser.add_argument("--task", choices=("train", "infer"), default="train")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--size", choices=tuple(BATCH), default="small")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--steps", type=int, default=10, help="of training; generation is timed once")
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--profile", action="store_true")
    args = parser.parse_args()
    if not (args.checkout / "scene_synthesis").is_dir():
        parser.error(f"{args.checkout} is not a MIME checkout")
    if args.steps < 1 or args.threads < 1:
        parser.error("--steps and --threads must be at least 1")
    return args


def main() -> None:
    args = parse_arguments()
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)
    device = torch.device(args.device)

    networks = import_networks(args.checkout)

    # All four room types share one network and recipe; the bedroom file's first key is corrupt.
    config = yaml.safe_load((args.checkout / "config/libraries_freespaceFuse_AllContactHumans.yaml").read_text())
    model, train_on_batch, _ = networks.build_network(CLASSES + 7, CLASSES, config, device=device)
    optimizer = networks.optimizer_factory(config["training"], model.parameters())
    forward = torch.compile(model.train()) if args.compile else model.train()
    batches = [random_batch(BATCH[args.size], device) for _ in range(4)]

    if args.task == "infer":
        model.eval()
        # Random weights would end rooms at random, so the end symbol is ruled out.
        model.hidden2output.class_layer.bias.data[CLASSES - 1] = -100
        if args.compile:
            for part in (model.feature_extractor, model.transformer_encoder):
                part.compile(dynamic=part is model.transformer_encoder)
        if device.type == "cpu":
            torch.Tensor.cuda = lambda tensor: tensor

    def timed_step(index: int) -> float:
        start = time.perf_counter()
        if args.task == "train":
            train_on_batch(forward, optimizer, batches[index % len(batches)], config)
        else:
            generate(model, device, GENERATED_ROOMS if index >= 0 else 3)
        if device.type == "cuda":
            torch.cuda.synchronize()
        return 1000 * (time.perf_counter() - start)

    for index in range(-3, 0):  # Warm-up.
        timed_step(index)
    times = [timed_step(index) for index in range(args.steps if args.task == "train" else 1)]
    peak_rss_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    if args.profile:
        with torch.profiler.profile() as profile:
            timed_step(0)
        print(profile.key_averages().table(sort_by=f"self_{device.type}_time_total", row_limit=25))
    result = {
        "system": "mime",
        "size": args.size,
        "device": args.device,
        "task": args.task,
        "shapes": {key: list(batches[0][key].shape) for key in ("room_layout", "class_labels")},
        "median_step_ms": round(statistics.median(times), 2),
        "peak_rss_mb": round(peak_rss_mb),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
