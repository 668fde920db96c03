"""Times each file reader beside the usual Python library, on a generated file and one ten times as large.

Usage: python benchmarks/readers.py bazel-bin/benchmarks/read [EXTENSION...]
"""

import csv
import gzip
import json
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import anndata
import cv2
import numpy as np
import safetensors.torch
import torch
import trimesh

RANDOM = np.random.default_rng(0)


def photograph(scale: int) -> np.ndarray:
    """Smooth, with a little noise, so that it compresses as a photograph does."""
    smooth = cv2.resize(RANDOM.uniform(0, 240, (15 * scale, 20, 3)), (640, 480 * scale), interpolation=cv2.INTER_LINEAR)
    return (smooth + RANDOM.uniform(0, 6, smooth.shape)).astype(np.uint8)


def floats(*shape: int) -> np.ndarray:
    return RANDOM.normal(size=shape).astype(np.float32)


def weights(scale: int) -> dict[str, torch.Tensor]:
    return {f"layer{i}.weight": torch.randn(256, 512) for i in range(60 * scale)}


def write_mesh(path: str, scale: int) -> None:
    corners = 10_000 * scale
    trimesh.Trimesh(floats(corners, 3), RANDOM.integers(0, corners, (2 * corners, 3)), process=False).export(path)


def write_idx(path: str, scale: int) -> None:
    digits = (RANDOM.random((6000 * scale, 28, 28)) < 0.2) * np.uint8(255)
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.write(np.array([0x803, *digits.shape], ">i4").tobytes() + digits.tobytes())


def write_questions(path: str, scale: int) -> None:
    rows = (f'{i},"what did the man, in red, do next",he sat down,{i % 9},TN\n' for i in range(10_000 * scale))
    Path(path).write_text("video,question,answer,qid,type\n" + "".join(rows))


def write_dialogs(path: str, scale: int) -> None:
    turns = [{"question": "what is the man doing in the video ?", "answer": "he is making soup , i think ."}] * 10
    dialogs = [{"image_id": str(i), "caption": "a man cooks . " * 8, "dialog": turns} for i in range(800 * scale)]
    Path(path).write_text(json.dumps({"dialogs": dialogs}))


def read_table(path: str) -> object:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def read_safetensors(path: str) -> object:
    # Its tensors are only mapped until they are touched.
    return [tensor.clone() for tensor in safetensors.torch.load_file(path).values()]


# For each extension: how to write a file at a scale, and the peer's name and reader.
FORMATS: dict[str, tuple[Callable[[str, int], object], str, Callable[[str], object]]] = {
    "png": (lambda path, scale: cv2.imwrite(path, photograph(scale)), "OpenCV", cv2.imread),
    "jpg": (lambda path, scale: cv2.imwrite(path, photograph(scale)), "OpenCV", cv2.imread),
    "ppm": (lambda path, scale: cv2.imwrite(path, photograph(scale)), "OpenCV", cv2.imread),
    "flo": (
        lambda path, scale: cv2.writeOpticalFlow(path, floats(436 * scale, 1024, 2)),
        "OpenCV",
        cv2.readOpticalFlow,
    ),
    "npy": (lambda path, scale: np.save(path, floats(500 * scale, 2048)), "NumPy", np.load),
    "npz": (
        lambda path, scale: np.savez_compressed(path, photograph(scale) > 128),
        "NumPy",
        lambda path: np.load(path)["arr_0"],
    ),
    "gz": (
        write_idx,
        "gzip",
        lambda path: np.frombuffer(gzip.decompress(Path(path).read_bytes()), np.uint8, offset=16),
    ),
    "txt": (lambda path, scale: np.savetxt(path, floats(4000 * scale, 17), "%.8f"), "NumPy", np.loadtxt),
    "xyz": (lambda path, scale: np.savetxt(path, floats(15_000 * scale, 3), "%.6f"), "NumPy", np.loadtxt),
    "obj": (write_mesh, "trimesh", partial(trimesh.load, process=False)),
    "ply": (write_mesh, "trimesh", partial(trimesh.load, process=False)),
    "csv": (write_questions, "csv", read_table),
    "json": (write_dialogs, "json", lambda path: json.loads(Path(path).read_bytes())),
    "h5ad": (
        lambda path, scale: anndata.AnnData(floats(20_000 * scale, 50)).write_h5ad(path),
        "anndata",
        anndata.read_h5ad,
    ),
    "pt": (lambda path, scale: torch.save(weights(scale), path), "PyTorch", torch.load),
    "safetensors": (
        lambda path, scale: safetensors.torch.save_file(weights(scale), path),
        "safetensors",
        read_safetensors,
    ),
}


def main() -> None:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(FORMATS):
        sys.exit(f"{__doc__}\nThe extensions are {', '.join(FORMATS)}.")
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    print(f"{'':12}{'MB':>8}{'Quintet ms':>12}{'peer ms':>10}{'faster':>8}")
    for extension in sys.argv[2:] or FORMATS:
        write, peer, read = FORMATS[extension]
        for scale in 1, 10:
            with tempfile.NamedTemporaryFile(suffix="." + extension) as file:
                write(file.name, scale)
                ours = float(subprocess.check_output([sys.argv[1], file.name]))
                theirs = 1000 * min(timeit.repeat(partial(read, file.name), number=1, repeat=5))
                size = Path(file.name).stat().st_size / 1e6
            print(f"{extension:12}{size:8.2f}{ours:12.2f}{theirs:10.2f}{theirs / ours:7.1f}x  {peer}")


if __name__ == "__main__":
    main()
