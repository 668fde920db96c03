load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//experiments/mst_mixer:__subpackages__"])

torch_library(
    name = "model",
    srcs = [
        "bart.cc",
        "beam_search.cc",
        "graph_layers.cc",
        "mixer.cc",
        "mst_mixer.cc",
        "pretrained.cc",
    ],
    hdrs = [
        "bart.h",
        "beam_search.h",
        "dense.h",
        "graph_layers.h",
        "mixer.h",
        "mst_mixer.h",
        "pretrained.h",
    ],
    deps = [
        "//experiments/mst_mixer/data",
        "//kernels/activation",
        "//kernels/add_norm",
        "//kernels/attention",
        "//kernels/cross_entropy",
        "//kernels/elbo",
        "//kernels/graph",
        "//kernels/tap_product",
        "//lib/checkpoint",
        "//lib/nn:children",
        "//lib/train:noise",
    ],
)
