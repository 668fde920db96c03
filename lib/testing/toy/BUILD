load("//tools/build:cc.bzl", "torch_binary", "torch_library")
load("//tools/build:experiment.bzl", "experiment_config")

package(default_visibility = ["//:above_lib"])

experiment_config(name = "config_proto")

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
