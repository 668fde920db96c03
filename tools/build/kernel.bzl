"""The targets of a kernel folder. docs/kernels.md describes its files."""

load(":cc.bzl", "torch_library", "torch_test")
load(":cuda.bzl", "cuda_library")

def kernel_op(name, deps = [], math_deps = [], test_size = "small"):
    """Defines the op's library, its CPU kernels, its CUDA ones if it has any, and `op_test`.

    Args:
      name: the library's name, which is the folder's.
      deps: what op.cc and op_reference.cc need besides //kernels/common.
      math_deps: the `args` of other ops whose maths its kernels include.
      test_size: Bazel's size of `op_test`.
    """
    native.cc_library(
        name = "args",
        hdrs = ["op_args.h"],
        textual_hdrs = native.glob(["*-inl.h"], allow_empty = True),
        deps = math_deps + ["//kernels/common:portable"],
    )
    native.cc_library(
        name = "cpu",
        srcs = ["op_cpu.cc"],
        deps = [":args", "//kernels/common:cpu"],
    )
    cuda = [":cuda" for _ in native.glob(["*.cu"], allow_empty = True)]
    if cuda:
        cuda_library(name = "cuda", src = "op_cuda.cu", deps = [":args"])
    torch_library(
        name = name,
        srcs = native.glob(["op.cc", "op_reference.cc"], allow_empty = True),
        hdrs = native.glob(["op.h", "example.h"], allow_empty = True),
        deps = deps + cuda + [":args", ":cpu", "//kernels/common"],
    )
    torch_test(
        name = "op_test",
        srcs = ["op_test.cc"],
        size = test_size,
        deps = [name, "//kernels/testing:harness"] + [target + "_stand_in" for target in cuda],
    )
