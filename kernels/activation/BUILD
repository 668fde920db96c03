load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:cuda.bzl", "cuda_library")

package(default_visibility = ["//:above_kernels"])

# The targets of kernel_op, but for maths that draws from //kernels/random.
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
    name = "activation",
    srcs = [
        "op.cc",
        "op_reference.cc",
    ],
    hdrs = ["op.h"],
    deps = [
        ":cpu",
        ":cuda",
        "//kernels/add_norm",
        "//kernels/random",
    ],
)

torch_test(
    name = "op_test",
    srcs = ["op_test.cc"],
    deps = [
        ":activation",
        ":cuda_stand_in",
        "//kernels/testing:harness",
    ],
)
