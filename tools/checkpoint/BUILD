load("//tools/build:cc.bzl", "torch_binary")

torch_binary(
    name = "checkpoint",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        "//lib/checkpoint",
        "//lib/cli:program",
    ],
)
