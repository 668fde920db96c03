load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:embed.bzl", "embedded_files")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//:above_lib"])

cc_library(
    name = "console",
    srcs = ["console.cc"],
    hdrs = ["console.h"],
    deps = [
        "//third_party:absl",
        "//third_party:glog",
    ],
)

torch_library(
    name = "logger",
    hdrs = ["logger.h"],
    deps = [
        "//data:files",
        "//data/formats:json",
        "//lib/draw",
    ],
)

cc_library(
    name = "chart",
    srcs = ["chart.cc"],
    hdrs = ["chart.h"],
    deps = ["//third_party:absl"],
)

embedded_files(
    name = "report_style",
    srcs = ["report.css"],
)

proto_cc_library(
    name = "tensorboard_proto",
    src = "tensorboard.proto",
)

proto_cc_library(
    name = "wandb_proto",
    src = "wandb.proto",
)

torch_library(
    name = "loggers",
    srcs = [
        "loggers.cc",
        "metrics_file.cc",
        "progress.cc",
        "report.cc",
        "slack.cc",
        "tensorboard.cc",
        "wandb.cc",
    ],
    hdrs = [
        "loggers.h",
        "metrics_file.h",
        "progress.h",
        "report.h",
        "slack.h",
        "tensorboard.h",
        "wandb.h",
    ],
    deps = [
        ":chart",
        ":console",
        ":logger",
        ":report_style",
        ":tensorboard_proto",
        ":wandb_proto",
        "//data:http",
        "//data/formats:png",
        "//data/formats:tensor_bytes",
        "//lib/train:trainer_proto",
        "//third_party:zlib",
    ],
)

torch_test(
    name = "report_test",
    srcs = ["report_test.cc"],
    deps = [
        ":loggers",
        "//data/testing",
    ],
)

torch_test(
    name = "slack_test",
    srcs = ["slack_test.cc"],
    data = ["//lib/testing/toy:train"],
    deps = ["//lib/testing:runs"],
)
