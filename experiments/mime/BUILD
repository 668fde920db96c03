load("//tools/build:cc.bzl", "torch_library")
load("//tools/build:experiment.bzl", "experiment_config", "experiment_programs", "parity_test", "programs_test")

package(default_visibility = [
    "//:above_experiments",
    "//experiments/mime:__subpackages__",
])

experiment_config(name = "config_proto")

cc_library(
    name = "views",
    srcs = ["views.cc"],
    hdrs = ["views.h"],
    deps = [
        "//data/formats:gltf",
        "//experiments/mime/data:room",
        "//lib/draw:canvas",
    ],
)

torch_library(
    name = "mime",
    srcs = [
        "evaluation.cc",
        "experiment.cc",
        "metrics.cc",
        "prediction.cc",
    ],
    hdrs = [
        "evaluation.h",
        "experiment.h",
        "metrics.h",
        "prediction.h",
    ],
    deps = [
        ":recipes",
        ":views",
        "//data/formats:png",
        "//experiments/mime/model",
    ],
)

experiment_programs(
    name = "programs",
    experiment = ":mime",
)

parity_test(
    name = "parity_test",
    deps = [
        ":mime",
        "//kernels/activation:cuda_stand_in",
        "//kernels/add_norm:cuda_stand_in",
        "//kernels/affine_relu:cuda_stand_in",
        "//kernels/attention:cuda_stand_in",
        "//kernels/box_overlap:cuda_stand_in",
        "//kernels/logistic_mixture:cuda_stand_in",
    ],
)

programs_test(
    name = "programs_test",
    data = [":examples"],
)

filegroup(
    name = "examples",
    srcs = glob(["examples/*"]),
)
