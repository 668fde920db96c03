load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:readers.bzl", "reader_tests")

package(default_visibility = ["//experiments/brightflow:__subpackages__"])

cc_library(
    name = "video",
    srcs = ["video.cc"],
    hdrs = ["video.h"],
    deps = [
        "//data:files",
        "//lib/cli:subprocess",
    ],
)

torch_library(
    name = "data",
    srcs = [
        "augment.cc",
        "layers.cc",
        "pair_dataset.cc",
        "pairs.cc",
    ],
    hdrs = [
        "augment.h",
        "layers.h",
        "pair_dataset.h",
        "pairs.h",
    ],
    deps = [
        ":video",
        "//data:color_jitter",
        "//data:generated",
        "//data:tensor_cache",
        "//data/formats:flow",
        "//data/formats:text_rows",
        "//experiments/brightflow:config_proto",
        "//lib/loggers:console",
    ],
)

torch_test(
    name = "data_test",
    srcs = ["data_test.cc"],
    deps = [
        ":data",
        "//data/testing",
        "//kernels/common:warp",
    ],
)

reader_tests(
    name = "readers",
    deps = [":data"],
)
