load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//:above_lib"])

torch_library(
    name = "checkpoint",
    srcs = [
        "checkpoint.cc",
        "original.cc",
        "store.cc",
        "weights.cc",
    ],
    hdrs = [
        "checkpoint.h",
        "original.h",
        "store.h",
        "weights.h",
    ],
    deps = [
        "//data/formats:safetensors",
        "//data/formats:torch_file",
        "//lib/loggers:console",
    ],
)

torch_test(
    name = "store_test",
    srcs = ["store_test.cc"],
    data = ["//data/formats:testdata"],
    deps = [
        ":checkpoint",
        "//data/testing",
    ],
)
