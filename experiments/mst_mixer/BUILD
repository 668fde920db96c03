load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:embed.bzl", "embedded_files")
load("//tools/build:experiment.bzl", "experiment_programs")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = [
    "//:above_experiments",
    "//experiments/mst_mixer:__subpackages__",
])

proto_cc_library(
    name = "config_proto",
    src = "config.proto",
    deps = [
        "//lib/config:options_proto",
        "//lib/train:trainer_proto",
    ],
)

embedded_files(
    name = "recipes",
    srcs = glob(["configs/*.textproto"]),
)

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

experiment_programs(name = "mst_mixer")

torch_test(
    name = "parity_test",
    size = "medium",
    srcs = [
        "parity_test.cc",
        "parity_test.h",
        "parity_text_test.cc",
    ],
    data = glob(["testdata/parity/*"]),
    deps = [
        ":mst_mixer",
        "//data:testing",
        "//lib/cli:recipes",
        "//lib/testing:parity_case",
    ],
)

torch_test(
    name = "programs_test",
    size = "medium",
    srcs = ["programs_test.cc"],
    data = [
        ":eval",
        ":predict",
        ":train",
    ],
    deps = [
        "//data/formats:safetensors",
        "//experiments/mst_mixer/data",
        "//lib/testing:runs",
    ],
)
