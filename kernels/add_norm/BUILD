load("//tools/build:kernel.bzl", "kernel_op")

package(default_visibility = ["//:above_kernels"])

kernel_op(
    name = "add_norm",
    math_deps = ["//kernels/random:args"],
    deps = ["//kernels/random"],
)
