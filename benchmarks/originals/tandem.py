"""Times the original CVA-MVSNet (github.com/tum-vision/tandem) on random windows.

The network and the loss are the original's, imported from --checkout. It gets its best case: the step leaves out
Lightning, the error metrics and the optional finiteness assertions.

`paper` is the recipe's batch of two windows of eight 640x480 views; `small` has 96x64 views.
`--task infer` times one window of seven 512x320 views, at either size.
"""

import argparse
import importlib
import json
import resource
import statistics
import sys
import time
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

WARMUP_STEPS = 2
PLANES = {"replica": (48, 32, 8), "abl04": (48, 4, 4)}
REDUCTIONS = {"stage1": 4, "stage2": 2, "stage3": 1}


def load_modules(checkout: Path) -> tuple[Any, Any]:
    """The network's module and its helpers', without the package's __init__, which needs Lightning 0.7."""
    sys.dont_write_bytecode = True
    sys.modules["models"] = ModuleType("models")
    sys.modules["models"].__path__ = [str(checkout / "cva_mvsnet" / "models")]
    return importlib.import_module("models.cva_mvsnet"), importlib.import_module("models.module")


def random_windows(shape: tuple[int, int, int, int]) -> dict[str, Any]:
    """Noise, from cameras a few centimetres apart. `shape` is windows, views, height and width."""
    windows, views, height, width = shape
    poses = torch.eye(4).repeat(windows, views, 1, 1)
    poses[:, 1:, :3, 3].normal_(std=0.1)
    cameras, masks, depths = [], {}, {}
    for stage, reduction in REDUCTIONS.items():
        rows, columns = height // reduction, width // reduction
        focal = 0.75 * columns
        camera = torch.tensor([[focal, 0, (columns - 1) / 2], [0, focal, (rows - 1) / 2], [0, 0, 1]])
        cameras.append(camera.repeat(windows, views, 1, 1))
        masks[stage] = torch.empty(windows, rows, columns).bernoulli_(0.95)
        depths[stage] = torch.empty(windows, rows, columns).uniform_(1, 4) * masks[stage]
    images = torch.rand(windows, views, 3, height, width)
    limits = [torch.full((windows,), depth) for depth in (0.01, 10.0)]
    return {"images": images, "cameras": cameras, "poses": poses, "limits": limits, "mask": masks, "depth": depths}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--checkout", type=Path, required=True)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--size", choices=["small", "paper"], default="small")
    parser.add_argument("--recipe", choices=list(PLANES), default="replica")
    parser.add_argument("--task", choices=["train", "infer"], default="train")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--steps", type=int, default=5)
    parser.add_argument("--compile", action="store_true")
    cli = parser.parse_args()

    torch.set_num_threads(cli.threads)
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    network, helpers = load_modules(cli.checkout)
    helpers.debug = False
    trains = cli.task == "train"
    shape = (1, 7, 320, 512) if not trains else (2, 8, 64, 96) if cli.size == "small" else (2, 8, 480, 640)
    with torch.device(cli.device):
        model = network.CvaMVSNet(depth_num=PLANES[cli.recipe], view_aggregation=True).train(trains)
        data = random_windows(shape)
    forward = torch.compile(model) if cli.compile else model
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)

    def step() -> float:
        start = time.perf_counter()
        with torch.set_grad_enabled(trains):
            stages = forward(data["images"], network.StageTensor(*data["cameras"]), data["poses"], *data["limits"])
        outputs = model.outputs_to_dict(stages)
        if trains:
            result = helpers.compute_loss(outputs, data, (1.0, 1.0, 1.0), ("l1_depth",), (1.0,))[0]
            optimizer.zero_grad()
            result.backward()
            optimizer.step()
        else:
            result = outputs["stage3"]["depth"]
        if not result.cpu().isfinite().all():  # Also waits for the device.
            raise RuntimeError("the result is not finite")
        return (time.perf_counter() - start) * 1e3

    times = [step() for _ in range(WARMUP_STEPS + cli.steps)][WARMUP_STEPS:]
    report = {
        "system": "tandem",
        "size": cli.size,
        "device": cli.device,
        "shapes": {"recipe": cli.recipe, "windows": list(shape)},
        "median_step_ms": round(statistics.median(times), 2),
        "peak_rss_mb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
