load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//:above_kernels"])

cc_library(
    name = "portable",
    hdrs = [
        "matrix.h",
        "portable.h",
    ],
    textual_hdrs = [
        "point_group-inl.h",
        "row_math-inl.h",
    ],
)

cc_library(
    name = "cpu",
    hdrs = ["cpu_targets.h"],
    textual_hdrs = [
        "cpu_point_groups-inl.h",
        "cpu_products-inl.h",
        "cpu_rows-inl.h",
        "cpu_team-inl.h",
    ],
    deps = [
        ":parallel",
        ":portable",
        "//third_party:highway",
    ],
)

cc_library(
    name = "cuda",
    textual_hdrs = [
        "cuda_launch.cuh",
        "cuda_point_groups.cuh",
        "cuda_rows.cuh",
        "cuda_team.cuh",
    ],
    deps = [":portable"],
)

torch_library(
    name = "parallel",
    srcs = ["parallel.cc"],
    hdrs = ["parallel.h"],
)

torch_library(
    name = "common",
    srcs = [
        "allocator.cc",
        "backend.cc",
        "packed_sets.cc",
    ],
    hdrs = [
        "allocator.h",
        "backend.h",
        "packed_sets.h",
    ],
    deps = [
        ":portable",
        "//third_party:absl",
        "//third_party:mimalloc",
    ],
)

torch_library(
    name = "warp",
    srcs = ["warp.cc"],
    hdrs = ["warp.h"],
)

cc_library(
    name = "remake",
    hdrs = ["remake.h"],
    deps = [":common"],
)
