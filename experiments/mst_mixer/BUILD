load("//tools/build:cc.bzl", "torch_binary", "torch_library", "torch_test")
load("//tools/build:embed.bzl", "embedded_files")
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

torch_binary(
    name = "train",
    srcs = ["train.cc"],
    deps = [
        ":mst_mixer",
        "//lib/cli:train_main",
        "//tools/build:stamp",
    ],
)

[
    torch_binary(
        name = name,
        srcs = [name + ".cc"],
        deps = [
            ":mst_mixer",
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
    deps = [":mst_mixer"],
)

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
    name = "contract_test",
    size = "medium",
    srcs = ["contract_test.cc"],
    data = [":train"],
    deps = ["//lib/testing:trainer_contract"],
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
