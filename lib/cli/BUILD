load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//:above_lib"])

torch_library(
    name = "program",
    srcs = [
        "flags.cc",
        "program.cc",
    ],
    hdrs = [
        "flags.h",
        "program.h",
    ],
    deps = [
        "//lib/config",
        "//lib/distributed:world",
        "//lib/loggers:console",
        "//lib/train:runtime",
        "//third_party:gflags",
    ],
)

torch_library(
    name = "recipes",
    srcs = ["recipes.cc"],
    hdrs = ["recipes.h"],
    deps = ["//lib/train:trainer"],
)

torch_library(
    name = "train_main",
    srcs = ["train_main.cc"],
    hdrs = ["mains.h"],
    deps = [
        ":program",
        ":recipes",
        "//lib/distributed:launcher",
    ],
)

torch_library(
    name = "eval_and_predict_mains",
    srcs = [
        "eval_main.cc",
        "predict_main.cc",
        "trained_model.cc",
    ],
    hdrs = [
        "mains.h",
        "trained_model.h",
    ],
    deps = [
        ":program",
        ":recipes",
        "//data/formats:csv",
        "//lib/distributed:launcher",
    ],
)

cc_library(
    name = "subprocess",
    srcs = ["subprocess.cc"],
    hdrs = ["subprocess.h"],
    deps = ["//third_party:absl"],
)
