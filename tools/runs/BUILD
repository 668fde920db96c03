load("//tools/build:cc.bzl", "torch_binary")

torch_binary(
    name = "runs",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        "//data/formats:csv",
        "//lib/cli:program",
        "//lib/loggers",
        "//lib/train:run_folder",
    ],
)
