load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:embed.bzl", "embedded_files")
load("//tools/build:experiment.bzl", "experiment_programs")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = [
    "//:above_experiments",
    "//experiments/setvae:__subpackages__",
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
    name = "setvae",
    srcs = [
        "evaluation.cc",
        "experiment.cc",
        "inference.cc",
        "pictures.cc",
        "prediction.cc",
    ],
    hdrs = [
        "evaluation.h",
        "experiment.h",
        "inference.h",
        "pictures.h",
        "prediction.h",
    ],
    deps = [
        ":recipes",
        "//data/formats:csv",
        "//data/formats:png",
        "//experiments/setvae/data",
        "//experiments/setvae/metrics",
        "//experiments/setvae/model",
    ],
)

experiment_programs(name = "setvae")

torch_test(
    name = "parity_test",
    size = "medium",
    srcs = ["parity_test.cc"],
    data = [":parity_cases"],
    deps = [
        ":setvae",
        "//kernels/chamfer:cuda_stand_in",
        "//kernels/chamfer_pairs:cuda_stand_in",
        "//kernels/induced_level:cuda_stand_in",
        "//kernels/matching:cuda_stand_in",
        "//lib/testing:parity_case",
    ],
)

filegroup(
    name = "parity_cases",
    testonly = True,
    srcs = glob(["testdata/parity/*"]),
)

torch_test(
    name = "programs_test",
    size = "medium",
    srcs = ["programs_test.cc"],
    data = [
        ":eval",
        ":predict",
        ":train",
        "//data/formats:testdata",
        "//data/samples:mnist_files",
    ],
    deps = [
        "//data/formats:npy",
        "//lib/testing:runs",
    ],
)

torch_test(
    name = "graph_test",
    srcs = ["graph_test.cc"],
    deps = [
        ":setvae",
        "//data:testing",
        "//kernels/testing:harness",
    ],
)
