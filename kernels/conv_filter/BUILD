load("//tools/build:kernel.bzl", "kernel_op")

package(default_visibility = ["//:above_kernels"])

kernel_op(
    name = "conv_filter",
    deps = ["//kernels/common:remake"],
)
