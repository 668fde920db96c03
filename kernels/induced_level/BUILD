load("//tools/build:kernel.bzl", "kernel_op")

package(default_visibility = ["//:above_kernels"])

kernel_op(
    name = "induced_level",
    test_size = "medium",
)
