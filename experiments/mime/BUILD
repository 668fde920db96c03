load("//tools/build:cc.bzl", "torch_binary", "torch_library", "torch_test")
load("//tools/build:embed.bzl", "embedded_files")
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

torch_binary(
    name = "train",
    srcs = ["train.cc"],
    deps = [
        ":mime",
        "//lib/cli:train_main",
        "//tools/build:stamp",
    ],
)

[
    torch_binary(
        name = name,
        srcs = [name + ".cc"],
        deps = [
            ":mime",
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
    deps = [":mime"],
)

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
    ] + glob(["examples/*"]),
    deps = ["//lib/testing:runs"],
)
