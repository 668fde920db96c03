load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:readers.bzl", "reader_tests")

package(default_visibility = ["//experiments/mime:__subpackages__"])

cc_library(
    name = "room",
    srcs = [
        "json_fields.cc",
        "masks.cc",
        "plan_file.cc",
        "statistics.cc",
    ],
    hdrs = [
        "json_fields.h",
        "masks.h",
        "plan_file.h",
        "room.h",
        "statistics.h",
    ],
    deps = [
        "//data:files",
        "//data/formats:json",
        "//lib/config",
    ],
)

torch_library(
    name = "data",
    srcs = [
        "generated.cc",
        "room_file.cc",
        "room_folder.cc",
        "sequences.cc",
    ],
    hdrs = [
        "generated.h",
        "room_file.h",
        "room_folder.h",
        "sequences.h",
    ],
    deps = [
        ":room",
        "//data:generated",
        "//data/formats:csv",
        "//data/formats:npz",
        "//experiments/mime:config_proto",
        "//lib/loggers:console",
        "//lib/train:experiment",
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
    data = ["//experiments/mime:examples"],
    deps = [":data"],
)
