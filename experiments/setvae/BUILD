load("//tools/build:cc.bzl", "torch_binary", "torch_library", "torch_test")
load("//tools/build:embed.bzl", "embedded_files")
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

torch_binary(
    name = "train",
    srcs = ["train.cc"],
    deps = [
        ":setvae",
        "//lib/cli:train_main",
        "//tools/build:stamp",
    ],
)

[
    torch_binary(
        name = name,
        srcs = [name + ".cc"],
        deps = [
            ":setvae",
            "//lib/cli:eval_and_predict_mains",
        ],
    )
    for name in [
        "eval",
        "predict",
    ]
]

torch_library(
    name = "workload",
    srcs = ["workload.cc"],
    hdrs = ["workload.h"],
    deps = [":setvae"],
)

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

torch_test(
    name = "contract_test",
    size = "medium",
    srcs = ["contract_test.cc"],
    data = [":train"],
    deps = ["//lib/testing:trainer_contract"],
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
