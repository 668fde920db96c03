load("//tools/build:cc.bzl", "torch_binary", "torch_library")
load("//tools/build:embed.bzl", "embedded_files")

package(default_visibility = ["//:above_experiments"])

torch_library(
    name = "workloads",
    hdrs = ["workloads.h"],
    deps = ["//experiments:workloads"],
)

torch_binary(
    name = "step",
    srcs = ["step.cc"],
    deps = [
        ":workloads",
        "//lib/cli:program",
        "//lib/cli:recipes",
    ],
)

embedded_files(
    name = "drivers",
    srcs = glob(["originals/*.py"]),
)

torch_binary(
    name = "compare",
    srcs = ["compare.cc"],
    data = [":step"],
    deps = [
        ":drivers",
        ":workloads",
        "//lib/cli:program",
        "//lib/cli:subprocess",
        "//lib/train:trainer",
    ],
)

torch_library(
    name = "kernel_benchmark",
    srcs = ["kernel_benchmark.cc"],
    hdrs = ["kernel_benchmark.h"],
    deps = [
        "//kernels/common",
        "//kernels/linear",
        "//lib/gpu",
        "//third_party:benchmark",
    ],
)

KERNELS = [source.removesuffix("_benchmark.cc") for source in glob(
    ["*_benchmark.cc"],
    exclude = ["kernel_benchmark.cc"],
)]

[
    torch_binary(
        name = kernel + "_benchmark",
        srcs = [kernel + "_benchmark.cc"],
        deps = [
            ":kernel_benchmark",
            "//kernels/" + kernel,
        ],
    )
    for kernel in KERNELS
]

torch_binary(
    name = "read",
    srcs = ["read.cc"],
    deps = [
        "//data/formats:anndata",
        "//data/formats:csv",
        "//data/formats:flow",
        "//data/formats:geometry",
        "//data/formats:idx",
        "//data/formats:npz",
        "//data/formats:safetensors",
        "//data/formats:text_rows",
        "//kernels/common",
        "//lib/cli:program",
    ],
)
