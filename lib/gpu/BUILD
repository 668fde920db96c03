load("@conda//:paths.bzl", "WITH_CUDA")
load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//:above_lib"])

torch_library(
    name = "gpu",
    srcs = [
        "device.cc",
        "gpu_cuda.cc" if WITH_CUDA else "gpu_absent.cc",
        "graph_cache.cc",
    ],
    hdrs = [
        "gpu.h",
        "graph_cache.h",
    ],
    local_defines = ["USE_C10D_NCCL"],
    deps = [
        "//data:files",
        "//lib/loggers:console",
    ],
)

torch_test(
    name = "gpu_test",
    srcs = ["gpu_test.cc"],
    deps = [
        ":gpu",
        "//data/testing",
    ],
)
