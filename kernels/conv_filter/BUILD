load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//:above_kernels"])

cc_library(
    name = "cpu",
    srcs = ["op_cpu.cc"],
    hdrs = ["op_args.h"],
    textual_hdrs = glob(["*-inl.h"]),
    deps = ["//kernels/common:cpu"],
)

torch_library(
    name = "conv_filter",
    srcs = ["op.cc"],
    hdrs = ["op.h"],
    deps = [
        ":cpu",
        "//kernels/common",
    ],
)

torch_test(
    name = "op_test",
    srcs = ["op_test.cc"],
    deps = [
        ":conv_filter",
        "//kernels/testing:harness",
    ],
)
