load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:readers.bzl", "reader_tests")

package(default_visibility = ["//experiments/tandem:__subpackages__"])

torch_library(
    name = "data",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "*_test.cc",
            "readers.cc",
        ],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//data:color_jitter",
        "//data:generated",
        "//data:tensor_cache",
        "//data/formats:image",
        "//data/formats:png",
        "//data/formats:text_rows",
        "//experiments/tandem/model",
        "//lib/loggers:console",
    ],
)

torch_test(
    name = "data_test",
    srcs = ["data_test.cc"],
    deps = [
        ":data",
        "//data/testing",
    ],
)

reader_tests(
    name = "readers",
    deps = [":data"],
)
