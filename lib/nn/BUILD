load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//:above_lib"])

torch_library(
    name = "nn",
    hdrs = ["linear.h"],
    deps = ["//kernels/linear"],
)
