load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(
    default_testonly = True,
    default_visibility = ["//:above_kernels"],
)

cc_library(
    name = "cuda_stand_in",
    srcs = ["cuda_stand_in.cc"],
    hdrs = ["cuda_stand_in.h"],
    deps = ["//kernels/common:portable"],
)

torch_test(
    name = "cuda_stand_in_test",
    srcs = ["cuda_stand_in_test.cc"],
    deps = [":cuda_stand_in"],
)

torch_library(
    name = "harness",
    srcs = ["harness.cc"],
    hdrs = ["harness.h"],
    deps = [
        ":cuda_stand_in",
        "//kernels/common",
        "//third_party:gtest",
        "//third_party:highway",
    ],
)

torch_library(
    name = "main",
    srcs = ["main.cc"],
    deps = [
        "//kernels/common",
        "//third_party:gtest",
    ],
)
