load("//tools/build:kernel.bzl", "kernel_op")

package(default_visibility = ["//:above_kernels"])

kernel_op(
    name = "tap_product",
    deps = ["//kernels/common:remake"],
)
