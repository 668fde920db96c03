load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//experiments/setvae:__subpackages__"])

torch_library(
    name = "model",
    srcs = [
        "attention.cc",
        "initial_set.cc",
        "loss.cc",
        "mlp.cc",
        "networks.cc",
        "setvae.cc",
    ],
    hdrs = [
        "attention.h",
        "initial_set.h",
        "loss.h",
        "mlp.h",
        "networks.h",
        "setvae.h",
    ],
    deps = [
        "//experiments/setvae:config_proto",
        "//kernels/chamfer",
        "//kernels/induced_level",
        "//kernels/matching",
        "//lib/nn",
        "//lib/train:experiment",
    ],
)

torch_test(
    name = "model_test",
    srcs = ["model_test.cc"],
    data = ["//experiments/setvae:parity_cases"],
    deps = [
        ":model",
        "//data/formats:safetensors",
        "//data/testing",
        "//kernels/testing:harness",
    ],
)
