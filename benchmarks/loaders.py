"""Times an original's own data set class on one thread, for batches like those of `step --task=load`.

Usage: python benchmarks/loaders.py CHECKOUT NAME DATA small|paper

MST-MIXER's reads only the output of its own preprocessing, so it is not here.
"""

import importlib
import json
import sys
import time
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

import cv2
import numpy as np
import torch
import yaml

STEPS = 30


def module(name: str, root: Path) -> ModuleType:
    """Imports it without its packages' __init__ files, which need far more than a data set does."""
    parts = name.split(".")
    for depth in range(1, len(parts)):
        package = sys.modules.setdefault(".".join(parts[:depth]), ModuleType(parts[depth - 1]))
        package.__path__ = [str(root.joinpath(*parts[:depth]))]
    return importlib.import_module(name)


def setvae(checkout: Path, data: str, small: bool) -> tuple[Any, int]:
    shapes = module("datasets.ShapeNet", checkout).ShapeNet15kPointClouds
    return shapes(data, ["chair"], tr_sample_size=2048, random_subsample=True), 4 if small else 128


def mime(checkout: Path, data: str, small: bool) -> tuple[Any, int]:
    for unused in "turtle", "pdb", "simple_3dviz", "simple_3dviz.renderables.textured_mesh", "pyrr", "loguru":
        sys.modules[unused] = MagicMock()
    for unused in "simple_3dviz.behaviours.keyboard", "simple_3dviz.behaviours.misc", "simple_3dviz.window":
        sys.modules[unused] = MagicMock()
    vars(np).setdefault("int", int)
    recipe = yaml.safe_load((checkout / "config/bedrooms_freespaceFuse_AllContactHumans.yaml").read_text())
    config = next(iter(recipe.values())) | {"dataset_directory": data, "annotation_file": f"{data}_splits.csv"}
    config["train_stats"] = str(next(Path(data).glob("dataset_stats*")))
    rooms = module("scene_synthesis.datasets", checkout)
    return rooms.get_encoded_dataset(config, augmentations=config["augmentations"]), 32 if small else 128


def tandem(checkout: Path, data: str, small: bool) -> tuple[Any, int]:
    windows = module("models.datasets", checkout / "cva_mvsnet")
    size = (64, 96) if small else (480, 640)
    tuples = ("dso_optimization_windows", True, False, -1, -1)
    # Without its colour jitter, which fails on current torchvision.
    return windows.MVSDataset(data, "train", "gt", *size, *tuples, 0.01, 10.0), 2


def brightflow(checkout: Path, data: str, small: bool) -> tuple[Any, int]:
    options = SimpleNamespace(crop_size=[136, 136] if small else [368, 496], dataset_train="Sintel", batch_size=2)
    vars(options).update(no_photo_aug=False, random_eraser=False, use_full_size_warping=True, data_in_grayscale=False)
    augmentor = module("augmentations.augmentations", checkout).Augmentor
    return module("datasets.datasets", checkout).MpiSintel(options, augmentor, root=data, dstype="clean"), 1


def main() -> None:
    openers = {opener.__name__: opener for opener in (setvae, mime, tandem, brightflow)}
    if len(sys.argv) != 5 or sys.argv[2] not in openers:
        sys.exit(__doc__)
    checkout, name, data, size = sys.argv[1:]
    sys.dont_write_bytecode = True
    sys.path.insert(0, checkout)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    dataset, batch = openers[name](Path(checkout), data, size == "small")
    collate = getattr(dataset, "collate_fn", torch.utils.data.default_collate)
    start = time.perf_counter()
    for step in range(STEPS):
        collate([dataset[(step * batch + i) % len(dataset)] for i in range(batch)])
    print(
        json.dumps({"system": name, "batch_size": batch, "mean_batch_ms": 1000 * (time.perf_counter() - start) / STEPS})
    )


if __name__ == "__main__":
    main()
