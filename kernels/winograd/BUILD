load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//:above_kernels"])

cc_library(
    name = "cpu",
    srcs = ["op_cpu.cc"],
    hdrs = ["op_args.h"],
    deps = ["//kernels/common:cpu"],
)

torch_library(
    name = "winograd",
    srcs = ["op.cc"],
    hdrs = ["op.h"],
    deps = [
        ":cpu",
        "//kernels/tap_product",
    ],
)

torch_test(
    name = "op_test",
    srcs = ["op_test.cc"],
    deps = [
        ":winograd",
        "//kernels/testing:harness",
    ],
)
