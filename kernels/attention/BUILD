load("//tools/build:kernel.bzl", "kernel_op")

package(default_visibility = ["//:above_kernels"])

kernel_op(
    name = "attention",
    math_deps = ["//kernels/random:args"],
    deps = ["//kernels/random"],
)
