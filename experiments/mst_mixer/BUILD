load("//tools/build:cc.bzl", "torch_library")
load("//tools/build:experiment.bzl", "experiment_config", "experiment_programs", "parity_test", "programs_test")
load("//tools/build:readers.bzl", "reader_tests")

package(default_visibility = [
    "//:above_experiments",
    "//experiments/mst_mixer:__subpackages__",
])

experiment_config(name = "config_proto")

torch_library(
    name = "mst_mixer",
    srcs = [
        "answering.cc",
        "experiment.cc",
        "pictures.cc",
        "scoring.cc",
    ],
    hdrs = [
        "answering.h",
        "experiment.h",
        "pictures.h",
        "scoring.h",
    ],
    deps = [
        ":recipes",
        "//experiments/mst_mixer/metrics",
        "//experiments/mst_mixer/model",
        "//lib/distributed",
        "//lib/gpu",
        "//lib/train:experiment",
    ],
)

experiment_programs(
    name = "programs",
    experiment = ":mst_mixer",
)

parity_test(
    name = "parity_test",
    deps = [
        ":mst_mixer",
        "//lib/cli:recipes",
    ],
)

programs_test(
    name = "programs_test",
    deps = [
        "//data/formats:safetensors",
        "//experiments/mst_mixer/data",
    ],
)

reader_tests(
    name = "readers",
    deps = [
        "//experiments/mst_mixer/data:corpus",
        "//experiments/mst_mixer/metrics",
    ],
)
