"""Writes the files in this folder with the libraries whose formats they test.

Every value is made up here. It needs torch, numpy, safetensors, scipy, pandas, h5py and anndata.
"""

import argparse
import collections
import os
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import safetensors.numpy
import scipy.sparse
import torch

HERE = Path(__file__).parent


class RunsACommand:
    def __reduce__(self) -> tuple[object, tuple[str]]:
        return os.system, ("touch was_run",)


def write_torch_files() -> None:
    base = torch.arange(12.0).view(3, 4)
    weights = collections.OrderedDict(
        {
            "module.whole": torch.nn.Parameter(base),
            "module.view": base.t()[1:, ::2],
            "module.half": base.half(),
            "module.flag": torch.tensor([True, False]),
            "module.count": torch.tensor(2**40),
            "module.empty": torch.zeros(0, 3),
        }
    )
    cycle: list[object] = [1.5]
    cycle.append(cycle)
    lightning = {
        "global_step": 2**33,
        "state_dict": weights,
        "hyper_parameters": argparse.Namespace(name="café", rate=-0.25, tags={"a"}, scalar=np.float32(2), cycle=cycle),
        "trap": RunsACommand(),
    }
    torch.save(lightning, HERE / "zip.pt")
    torch.save(lightning, HERE / "zip_protocol4.pt", pickle_protocol=4)
    torch.save(lightning, HERE / "legacy.pt", _use_new_zipfile_serialization=False)


def write_arrays() -> None:
    values = np.arange(6).reshape(2, 3)
    np.save(HERE / "big_endian_column_major.npy", np.asfortranarray(values.astype(">f8")))
    np.save(HERE / "uint16.npy", values.astype("<u2"))
    safetensors.numpy.save_file({"a": values, "b": values > 2}, HERE / "two.safetensors", {"note": "text"})


def write_anndata_files() -> None:
    """12 cells of 5 genes. Cell i belongs to patient i % 3, and has 10 i + j at gene j unless i + j is even."""
    cells, genes = np.indices((12, 5))
    values = np.where((cells + genes) % 2 == 1, 10 * cells + genes, 0).astype(np.float32)
    codes = np.arange(12, dtype=np.int8) % 3
    patients = ["p0", "=p1", "pé2"]
    variable = np.array([True, False, False, True, True])

    obs = pd.DataFrame(index=[f"c{i}" for i in range(12)])
    obs["pid"] = pd.Categorical(np.array(patients)[codes])
    obs["fold"] = (codes == 1).astype(np.int64)
    obs["gaps"] = pd.array([1, None] * 6, dtype="Int32")
    data = anndata.AnnData(
        X=scipy.sparse.csr_matrix(values),
        obs=obs,
        var=pd.DataFrame({"highly_variable": variable}, index=list("abcde")),
        layers={
            "csc": scipy.sparse.csc_matrix(values),
            "counts": values.astype(np.int32),
        },
        obsm={
            "X_pca": values.astype(np.float64),
            "table": pd.DataFrame(values, obs.index, list("zyxwv")),
        },
    )
    data.write_h5ad(HERE / "current.h5ad", compression="gzip")

    with h5py.File(HERE / "v07_lzf.h5ad", "w") as file:
        file.create_dataset("X", data=values, compression="lzf", chunks=(5, 2))
        file.create_dataset("obsm/X_pca", data=np.pad(values, ((0, 0), (0, 200))), compression="lzf")
        names = file.create_dataset("obs/__categories/pid", data=patients, compression="lzf")
        file.create_dataset("obs/pid", data=codes).attrs["categories"] = names.ref
        file["var/highly_variable"] = variable

    with h5py.File(HERE / "v06.h5ad", "w") as file:
        sparse = scipy.sparse.csc_matrix(values)
        for name in ("data", "indices", "indptr"):
            file[f"X/{name}"] = getattr(sparse, name)
        file["X"].attrs.update(h5sparse_format="csc", h5sparse_shape=values.shape)
        file["obs"] = np.array([(b"cell", code) for code in codes], dtype=[("index", "S4"), ("pid", "i1")])
        file["uns/pid_categories"] = np.array([name.encode() for name in patients])
        file["var"] = np.array(
            [(b"g", flag) for flag in variable],
            dtype=[("index", "S1"), ("highly_variable", "?")],
        )
        file["obsm"] = np.array(
            [(row[:2], row) for row in values],
            dtype=[("X_umap", "f8", 2), ("X_pca", "f4", 5)],
        )


if __name__ == "__main__":
    write_torch_files()
    write_arrays()
    write_anndata_files()
