load("//tools/build:cc.bzl", "torch_binary", "torch_library")
load("//tools/build:embed.bzl", "embedded_files")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//:above_lib"])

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
    srcs = ["configs/demo.textproto"],
)

torch_library(
    name = "toy",
    srcs = ["toy.cc"],
    hdrs = ["toy.h"],
    deps = [
        ":config_proto",
        ":recipes",
        "//lib/train:experiment",
    ],
)

torch_binary(
    name = "train",
    srcs = ["train.cc"],
    deps = [
        ":toy",
        "//lib/cli:train_main",
    ],
)

torch_binary(
    name = "eval",
    srcs = ["eval.cc"],
    deps = [
        ":toy",
        "//lib/cli:eval_and_predict_mains",
    ],
)
