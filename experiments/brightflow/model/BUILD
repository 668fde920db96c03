load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//experiments/brightflow:__subpackages__"])

torch_library(
    name = "model",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//experiments/brightflow:config_proto",
        "//kernels/census",
        "//kernels/conv_filter",
        "//kernels/convex_upsample",
        "//kernels/correlation",
        "//kernels/gru_gates",
        "//kernels/occlusion",
        "//kernels/smoothness",
        "//lib/nn:norm",
        "//lib/train:experiment",
    ],
)
