load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//experiments/setvae:__subpackages__"])

cc_library(
    name = "transport",
    srcs = ["transport.cc"],
    hdrs = ["transport.h"],
)

torch_library(
    name = "metrics",
    srcs = [
        "clustering.cc",
        "distances.cc",
        "generation.cc",
    ],
    hdrs = [
        "clustering.h",
        "distances.h",
        "generation.h",
    ],
    deps = [
        ":transport",
        "//data:loader",
        "//kernels/chamfer_pairs",
        "//kernels/matching",
    ],
)

torch_test(
    name = "metrics_test",
    srcs = ["metrics_test.cc"],
    deps = [":metrics"],
)
