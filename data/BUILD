load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//:above_data"])

cc_library(
    name = "embedded_files",
    hdrs = ["embedded_files.h"],
)

cc_library(
    name = "files",
    srcs = ["files.cc"],
    hdrs = [
        "files.h",
        "status.h",
    ],
    deps = ["//third_party:absl"],
)

torch_library(
    name = "loader",
    srcs = [
        "dataset.cc",
        "loader.cc",
        "sampler.cc",
    ],
    hdrs = [
        "dataset.h",
        "hold_out.h",
        "loader.h",
        "random.h",
        "sampler.h",
        "value_noise.h",
    ],
    deps = [":files"],
)

torch_test(
    name = "loader_test",
    srcs = ["loader_test.cc"],
    deps = [":loader"],
)

torch_library(
    name = "color_jitter",
    srcs = ["color_jitter.cc"],
    hdrs = ["color_jitter.h"],
    deps = [":loader"],
)

torch_test(
    name = "color_jitter_test",
    srcs = ["color_jitter_test.cc"],
    deps = [":color_jitter"],
)

cc_library(
    name = "generated",
    srcs = ["generated.cc"],
    hdrs = ["generated.h"],
    deps = [":files"],
)

cc_library(
    name = "tensor_cache",
    hdrs = ["tensor_cache.h"],
    deps = [":files"],
)

cc_library(
    name = "http",
    srcs = ["http.cc"],
    hdrs = ["http.h"],
    deps = [
        ":files",
        "//third_party:curl",
    ],
)
