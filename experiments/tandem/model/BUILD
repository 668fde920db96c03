load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//experiments/tandem:__subpackages__"])

torch_library(
    name = "model",
    srcs = [
        "cva_mvsnet.cc",
        "layers.cc",
        "loss.cc",
    ],
    hdrs = [
        "cva_mvsnet.h",
        "layers.h",
        "loss.h",
    ],
    deps = [
        "//experiments/tandem:config_proto",
        "//experiments/tandem:stages",
        "//kernels/depth_head",
        "//kernels/linear",
        "//kernels/narrow_conv",
        "//kernels/plane_sweep",
        "//lib/nn:norm",
        "//lib/train:experiment",
    ],
)
