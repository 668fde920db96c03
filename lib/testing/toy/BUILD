load("//tools/build:cc.bzl", "torch_library")
load("//tools/build:experiment.bzl", "experiment_config", "experiment_programs")

package(default_visibility = ["//:above_lib"])

experiment_config(name = "config_proto")

torch_library(
    name = "toy",
    srcs = ["experiment.cc"],
    hdrs = ["experiment.h"],
    deps = [
        ":config_proto",
        ":recipes",
        "//lib/train:experiment",
    ],
)

experiment_programs(
    name = "programs",
    experiment = ":toy",
)
