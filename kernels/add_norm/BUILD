load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:cuda.bzl", "cuda_library")

package(default_visibility = ["//:above_kernels"])

# As kernel_op(), but the kernels include another op's maths.
cc_library(
    name = "args",
    hdrs = ["op_args.h"],
    textual_hdrs = ["op_math-inl.h"],
    deps = ["//kernels/random:args"],
)

cc_library(
    name = "cpu",
    srcs = ["op_cpu.cc"],
    deps = [
        ":args",
        "//kernels/common:cpu",
    ],
)

cuda_library(
    name = "cuda",
    src = "op_cuda.cu",
    deps = [":args"],
)

torch_library(
    name = "add_norm",
    srcs = [
        "op.cc",
        "op_reference.cc",
    ],
    hdrs = ["op.h"],
    deps = [
        ":cpu",
        ":cuda",
        "//kernels/random",
    ],
)

torch_test(
    name = "op_test",
    srcs = ["op_test.cc"],
    deps = [
        ":add_norm",
        ":cuda_stand_in",
        "//kernels/testing:harness",
    ],
)
