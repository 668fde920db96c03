load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//:above_lib"])

torch_library(
    name = "draw",
    srcs = ["scatter.cc"],
    hdrs = [
        "picture.h",
        "scatter.h",
    ],
)

cc_library(
    name = "canvas",
    srcs = ["canvas.cc"],
    hdrs = ["canvas.h"],
    deps = ["//third_party:absl"],
)
