load("//tools/build:embed.bzl", "embedded_files")

package(default_visibility = ["//:above_data"])

embedded_files(
    name = "mnist",
    srcs = [":mnist_files"],
)

filegroup(
    name = "mnist_files",
    srcs = glob(["mnist/**"]),
)
