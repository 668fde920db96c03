load("//tools/build:cc.bzl", "torch_test")
load("//tools/build:proto.bzl", "proto_cc_library")
load("//tools/build:readers.bzl", "reader_tests")

package(default_visibility = ["//:above_lib"])

proto_cc_library(
    name = "options_proto",
    src = "options.proto",
)

cc_library(
    name = "config",
    srcs = [
        "fields.cc",
        "help.cc",
        "nearest_name.cc",
        "text.cc",
    ],
    hdrs = [
        "fields.h",
        "help.h",
        "nearest_name.h",
        "text.h",
    ],
    deps = [
        ":options_proto",
        "//data:embedded_files",
        "//data:files",
    ],
)

torch_test(
    name = "config_test",
    srcs = ["config_test.cc"],
    deps = [
        ":config",
        "//data/testing",
        "//lib/train:trainer_proto",
    ],
)

reader_tests(
    name = "readers",
    deps = [
        ":config",
        "//lib/train:trainer_proto",
    ],
)
