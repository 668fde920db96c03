load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = [
    "//:above_experiments",
    "//experiments/mst_mixer:__subpackages__",
])

cc_library(
    name = "corpus",
    srcs = [
        "corpus.cc",
        "hub.cc",
        "sequence.cc",
        "splits.cc",
    ],
    hdrs = [
        "corpus.h",
        "hub.h",
        "sequence.h",
        "splits.h",
    ],
    deps = [
        "//data:generated",
        "//data:http",
        "//data/formats:csv",
        "//experiments/mst_mixer:config_proto",
        "//experiments/mst_mixer/text",
        "//lib/loggers:console",
    ],
)

torch_library(
    name = "data",
    srcs = [
        "batch.cc",
        "demo.cc",
        "features.cc",
        "question_set.cc",
    ],
    hdrs = [
        "batch.h",
        "demo.h",
        "features.h",
        "question_set.h",
    ],
    deps = [
        ":corpus",
        "//data:loader",
        "//data/formats:hdf5",
        "//data/formats:npy",
        "//kernels/common",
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
