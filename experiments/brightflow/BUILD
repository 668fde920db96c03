load("//tools/build:cc.bzl", "torch_library")
load("//tools/build:experiment.bzl", "experiment_config", "experiment_programs", "parity_test", "programs_test")

package(default_visibility = [
    "//:above_experiments",
    "//experiments/brightflow:__subpackages__",
])

experiment_config(name = "config_proto")

PARTS = [
    "evaluation",
    "experiment",
    "inference",
    "original_checkpoint",
    "pictures",
    "prediction",
]

torch_library(
    name = "brightflow",
    srcs = [part + ".cc" for part in PARTS],
    hdrs = [part + ".h" for part in PARTS],
    deps = [
        ":recipes",
        "//experiments/brightflow/data",
        "//experiments/brightflow/model",
    ],
)

experiment_programs(
    name = "programs",
    experiment = ":brightflow",
)

parity_test(
    name = "parity_test",
    deps = [
        ":brightflow",
        "//lib/train:optimizer",
    ],
)

programs_test(
    name = "programs_test",
    deps = [
        ":brightflow",
    ],
)
