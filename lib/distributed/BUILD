load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//:above_lib"])

cc_library(
    name = "world",
    srcs = ["world.cc"],
    hdrs = ["world.h"],
    deps = ["//data:files"],
)

torch_test(
    name = "world_test",
    srcs = ["world_test.cc"],
    deps = [
        ":world",
        "//data/testing",
    ],
)

cc_library(
    name = "launcher",
    srcs = ["launcher.cc"],
    hdrs = ["launcher.h"],
    deps = [
        ":world",
        "//lib/loggers:console",
    ],
)

torch_library(
    name = "distributed",
    srcs = [
        "communicator.cc",
        "reducer.cc",
    ],
    hdrs = [
        "communicator.h",
        "reducer.h",
    ],
    implementation_deps = ["//third_party/gloo"],
    deps = [
        ":world",
        "//lib/gpu",
    ],
)
