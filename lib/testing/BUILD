load("//tools/build:cc.bzl", "torch_library")

package(
    default_testonly = True,
    default_visibility = ["//:above_lib"],
)

torch_library(
    name = "parity_case",
    srcs = ["parity_case.cc"],
    hdrs = ["parity_case.h"],
    deps = [
        "//data:loader",
        "//kernels/testing:harness",
        "//lib/checkpoint",
    ],
)
