"""Times the original BrightFlow (github.com/CEA-LIST/BrightFlow) on random frames.

The networks, the losses and the optimizer are the original's, imported from --checkout, with its released options.
A step is of the last stage, in which the corrector, the teacher and the student all run. Its batch is already on
the device. --compile wraps the encoders, the update block and the corrector; the losses' shapes depend on the data.

`paper` is one pair at the recipe's 368x496, and `small` one at 136x136, the least that the student's crop allows.
`--task infer` times the flow of one 436x1024 pair instead.
"""

import argparse
import importlib
import json
import resource
import statistics
import sys
import time
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import torch
from torch.nn import functional

OPTIONS = """--dataset_train Sintel --dataset_test Sintel --mode flow_correc --model raft --batch_size 1 --sequentially
--num_steps 75000 --lr_decay_step 15000 --census_weight_flow 1 --use_full_size_warping --selfsup_weight_max 0.3
--selfsup_starting_step 30000 --selfsup_end_rising_step 37500 --l1_weight_correc 1 --correc_weight 0.1 --smart_clamp
--correc_starting_step 20000 --correc_in_photo_starting_step 25000 --occ_in_correc_inputs
--keep_good_corrections_only"""
LAST_STAGE = 40000
# The crop, the frame that it is cut from, and the canvas that the loader pads that to.
SIZES = {"small": ((136, 136), (160, 312), (280, 536)), "paper": ((368, 496), (480, 1128), (759, 1783))}


def build(checkout: Path, device: str) -> tuple[Any, Any, Any]:
    """The original's runner, optimizer and scheduler."""
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(checkout))
    sys.modules.update({name: mock.MagicMock() for name in ("turtle", "torch.utils.tensorboard", "cv2")})
    factory = importlib.import_module("utils.config")
    if device == "cpu":
        # Its runners and losses name CUDA devices outright.
        on_cpu = ModuleType("torch")
        vars(on_cpu).update(vars(torch), device=lambda _: torch.device("cpu"))
        for name in [name for name in sys.modules if name.startswith(("runners.", "losses."))]:
            vars(sys.modules[name])["torch"] = on_cpu
    with mock.patch("sys.argv", ["train.py", *OPTIONS.split()]), mock.patch("torch.cuda.device_count", lambda: 1):
        options = importlib.import_module("utils.argument_parser").get_arguments()
    options.gpu = 0
    runner = factory.get_runner(options).to(device)
    return runner, *factory.get_optimizer(options, runner)


def random_pair(height: int, width: int) -> torch.Tensor:
    """[1, 2, 3, height, width]: a blurred noise texture, and its copy moved by a few pixels."""
    texture = functional.interpolate(255 * torch.rand(1, 3, height // 4, width // 4), (height, width), mode="bilinear")
    return torch.stack([texture, texture.roll((2, 3), (2, 3))], 1).round()


def random_batch(size: str) -> dict[str, torch.Tensor]:
    (height, width), (rows, columns), (canvas_rows, canvas_columns) = SIZES[size]
    top, left = (rows - height) // 2, (columns - width) // 2
    canvas = functional.pad(random_pair(rows, columns), (0, canvas_columns - columns, 0, canvas_rows - rows))
    batch = {"ims_uncropped": canvas, "ims_aug_uncropped": (0.9 * canvas).round()}
    for name in ("ims", "ims_aug"):
        batch[name] = batch[f"{name}_uncropped"][..., top : top + height, left : left + width].contiguous()
    student = functional.interpolate(batch["ims_aug"][0, ..., 64:-64, 64:-64], (height, width), mode="bilinear")
    return batch | {
        "ims_aug_stud": student.round()[None],
        "masks_eraser": torch.ones(1, 2, 1, height, width),
        "masks_eraser_stud": torch.ones(1, 2, 1, height, width),
        "pad_params": torch.tensor([[left, columns - width - left, top, rows - height - top]]),
        "orig_dims": torch.tensor([[rows, columns]]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--checkout", type=Path, required=True)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--size", choices=list(SIZES), default="small")
    parser.add_argument("--recipe", choices=["sintel"], default="sintel")
    parser.add_argument("--task", choices=["train", "infer"], default="train")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--compile", action="store_true")
    cli = parser.parse_args()

    warnings.simplefilter("ignore")
    torch.set_num_threads(cli.threads)
    torch.manual_seed(0)
    runner, optimizer, scheduler = build(cli.checkout, cli.device)
    runner.train(cli.task == "train")
    if cli.compile:
        for module in (runner.model.fnet, runner.model.cnet, runner.model.update_block, runner.corrector):
            module.compile()
    batch = random_batch(cli.size) if cli.task == "train" else {"ims": random_pair(440, 1024)}
    batch = {name: tensor.to(cli.device) for name, tensor in batch.items()}

    def step() -> float:
        start = time.perf_counter()
        if cli.task == "train":
            result = runner(dict(batch), LAST_STAGE)[1]["loss_total"]
            optimizer.zero_grad()
            result.backward()
            torch.nn.utils.clip_grad_norm_(runner.parameters(), 1.0)
            optimizer.step()
            scheduler.step()
        else:
            result = runner(batch, val_mode=True)[0]["flow_f_pred"]
        if not result.cpu().isfinite().all():  # Also waits for the device.
            raise RuntimeError("the result is not finite")
        return (time.perf_counter() - start) * 1e3

    # A large step takes a CPU many seconds, and varies little.
    warmup, steps = (1, 2) if (cli.size, cli.device) == ("paper", "cpu") else (2, 5)
    times = [step() for _ in range(warmup + steps)][warmup:]
    report = {
        "system": "brightflow",
        "size": cli.size,
        "device": cli.device,
        "shapes": {"recipe": cli.recipe, "ims": list(batch["ims"].shape)},
        "median_step_ms": round(statistics.median(times), 2),
        "peak_rss_mb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
