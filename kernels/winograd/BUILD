load("//tools/build:kernel.bzl", "kernel_op")

package(default_visibility = ["//:above_kernels"])

kernel_op(
    name = "winograd",
    deps = ["//kernels/tap_product"],
)
