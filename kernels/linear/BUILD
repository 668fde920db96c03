load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//:above_kernels"])

torch_library(
    name = "linear",
    srcs = ["op.cc"],
    hdrs = ["op.h"],
    deps = ["//kernels/common"],
)

torch_test(
    name = "op_test",
    srcs = ["op_test.cc"],
    deps = [
        ":linear",
        "//kernels/testing:harness",
    ],
)
