load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:embed.bzl", "embedded_files")
load("//tools/build:experiment.bzl", "experiment_programs")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = [
    "//:above_experiments",
    "//experiments/mime:__subpackages__",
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

experiment_programs(name = "mime")

torch_test(
    name = "parity_test",
    size = "medium",
    srcs = ["parity_test.cc"],
    data = glob(["testdata/parity/*"]),
    deps = [
        ":mime",
        "//kernels/activation:cuda_stand_in",
        "//kernels/add_norm:cuda_stand_in",
        "//kernels/affine_relu:cuda_stand_in",
        "//kernels/attention:cuda_stand_in",
        "//kernels/box_overlap:cuda_stand_in",
        "//kernels/logistic_mixture:cuda_stand_in",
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
    ] + glob(["examples/*"]),
    deps = ["//lib/testing:runs"],
)
