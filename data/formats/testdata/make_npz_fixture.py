"""Writes objects.npz, the fixture of npz_test.cc, beside this file."""

from pathlib import Path

import numpy as np


class Hostile:
    """Unpickling this would call a function."""

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return print, ("this must never run",)


def objects(*values: object) -> np.ndarray:
    array = np.empty(len(values), dtype=object)
    for index, value in enumerate(values):
        array[index] = value
    return array


if __name__ == "__main__":
    np.savez_compressed(
        Path(__file__).with_name("objects.npz"),
        plain=np.arange(6, dtype=np.int16).reshape(2, 3),
        angles=objects(0.5, np.array([1.5]), np.array([[2.5]], np.float32), np.float64(3.5), np.int64(-4), 5),
        nothing=np.array(None),
        pair=objects(np.array([1.0, 2.0])),
        hostile=objects(1.0, Hostile()),
    )
