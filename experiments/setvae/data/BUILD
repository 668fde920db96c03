load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//experiments/setvae:__subpackages__"])

torch_library(
    name = "data",
    srcs = [
        "cells.cc",
        "digits.cc",
        "set_dataset.cc",
        "sets.cc",
        "shapes.cc",
        "statistics.cc",
    ],
    hdrs = [
        "set_dataset.h",
        "sets.h",
        "statistics.h",
    ],
    deps = [
        "//data:loader",
        "//data/formats:anndata",
        "//data/formats:geometry",
        "//data/formats:idx",
        "//data/formats:json",
        "//data/samples:mnist",
        "//experiments/setvae:config_proto",
        "//kernels/common",
        "//lib/loggers:console",
    ],
)

torch_test(
    name = "data_test",
    srcs = ["data_test.cc"],
    data = [
        "//data/formats:testdata",
        "//data/samples:mnist_files",
    ],
    deps = [
        ":data",
        "//data/testing",
        "//lib/config",
    ],
)
