load("//tools/build:cc.bzl", "torch_library")
load("//tools/build:experiment.bzl", "experiment_config", "experiment_programs", "parity_test", "programs_test")

package(default_visibility = [
    "//:above_experiments",
    "//experiments/tandem:__subpackages__",
])

experiment_config(name = "config_proto")

cc_library(
    name = "stages",
    srcs = ["geometry.cc"],
    hdrs = [
        "geometry.h",
        "stages.h",
    ],
    deps = ["//data:files"],
)

PARTS = [
    "edge_filter",
    "experiment",
    "fusion",
    "inference",
    "original_checkpoint",
    "pictures",
    "prediction",
]

torch_library(
    name = "tandem",
    srcs = [part + ".cc" for part in PARTS],
    hdrs = [part + ".h" for part in PARTS],
    deps = [
        ":recipes",
        "//data/formats:geometry",
        "//data/formats:torch_file",
        "//experiments/tandem/data",
        "//experiments/tandem/model",
    ],
)

torch_library(
    name = "depth_estimator",
    srcs = ["depth_estimator.cc"],
    hdrs = ["depth_estimator.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":tandem",
        "//lib/cli:recipes",
    ],
)

cc_binary(
    name = "example",
    srcs = ["example.cc"],
    deps = [":depth_estimator"],
)

experiment_programs(
    name = "programs",
    experiment = ":tandem",
)

parity_test(
    name = "parity_test",
    deps = [
        ":tandem",
    ],
)

programs_test(
    name = "programs_test",
    data = [
        "testdata/lightning_settings.ckpt",
        ":example",
    ],
    deps = [
        ":depth_estimator",
    ],
)
