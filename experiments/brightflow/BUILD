load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:embed.bzl", "embedded_files")
load("//tools/build:experiment.bzl", "experiment_programs")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = [
    "//:above_experiments",
    "//experiments/brightflow:__subpackages__",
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

experiment_programs(name = "brightflow")

filegroup(
    name = "parity_cases",
    testonly = True,
    srcs = glob(["testdata/parity/*"]),
)

torch_test(
    name = "parity_test",
    size = "medium",
    srcs = ["parity_test.cc"],
    data = [":parity_cases"],
    deps = [
        ":brightflow",
        "//data:testing",
        "//lib/testing:parity_case",
        "//lib/train:optimizer",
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
        ":brightflow",
        "//lib/testing:runs",
    ],
)
