load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:embed.bzl", "embedded_files")
load("//tools/build:experiment.bzl", "experiment_programs")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = [
    "//:above_experiments",
    "//experiments/tandem:__subpackages__",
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

experiment_programs(name = "tandem")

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
        ":tandem",
        "//data:testing",
        "//lib/testing:parity_case",
    ],
)

torch_test(
    name = "programs_test",
    size = "medium",
    srcs = ["programs_test.cc"],
    data = [
        "testdata/lightning_settings.ckpt",
        ":eval",
        ":example",
        ":predict",
        ":train",
    ],
    deps = [
        ":depth_estimator",
        "//lib/testing:runs",
    ],
)
