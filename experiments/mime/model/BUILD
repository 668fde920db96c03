load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//experiments/mime:__subpackages__"])

torch_library(
    name = "model",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//experiments/mime/data",
        "//kernels/activation",
        "//kernels/add_norm",
        "//kernels/affine_relu",
        "//kernels/attention",
        "//kernels/box_overlap",
        "//kernels/logistic_mixture",
        "//kernels/tap_product",
        "//kernels/winograd",
        "//lib/nn:children",
    ],
)

torch_test(
    name = "model_test",
    srcs = ["model_test.cc"],
    deps = [
        ":model",
        "//kernels/testing:harness",
    ],
)
