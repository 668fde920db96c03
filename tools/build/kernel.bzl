"""The targets of a kernel folder. docs/kernels.md describes its files."""

load(":cc.bzl", "torch_library", "torch_test")
load(":cuda.bzl", "cuda_library")

def kernel_op(name, deps = [], test_size = "small"):
    """Defines the op's library, its CPU and CUDA kernels, and `op_test`.

    Args:
      name: the library's name, which is the folder's.
      deps: what op.cc and op_reference.cc need besides //kernels/common.
      test_size: Bazel's size of `op_test`.
    """
    native.cc_library(
        name = "args",
        hdrs = ["op_args.h"],
        textual_hdrs = native.glob(["*-inl.h"]),
        deps = ["//kernels/common:portable"],
    )
    native.cc_library(
        name = "cpu",
        srcs = ["op_cpu.cc"],
        deps = [":args", "//kernels/common:cpu"],
    )
    cuda_library(name = "cuda", src = "op_cuda.cu", deps = [":args"])
    torch_library(
        name = name,
        srcs = ["op.cc", "op_reference.cc"],
        hdrs = ["op.h"] + native.glob(["example.h"], allow_empty = True),
        deps = deps + [":args", ":cpu", ":cuda", "//kernels/common"],
    )
    torch_test(
        name = "op_test",
        srcs = ["op_test.cc"],
        size = test_size,
        deps = [name, ":cuda_stand_in", "//kernels/testing:harness"],
    )
