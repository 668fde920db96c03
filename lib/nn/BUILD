load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//:above_lib"])

torch_library(
    name = "nn",
    hdrs = ["linear.h"],
    deps = ["//kernels/linear"],
)

torch_library(
    name = "norm",
    srcs = ["norm.cc"],
    hdrs = [
        "conv_weights.h",
        "norm.h",
    ],
    deps = [
        ":children",
        "//kernels/norm_relu",
    ],
)

cc_library(
    name = "children",
    hdrs = ["children.h"],
)
