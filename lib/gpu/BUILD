load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//:above_lib"])

torch_library(
    name = "gpu",
    srcs = [
        "device.cc",
        "gpu_absent.cc",
        "graph_cache.cc",
    ],
    hdrs = [
        "gpu.h",
        "graph_cache.h",
    ],
    deps = [
        "//data:files",
        "//lib/loggers:console",
    ],
)
