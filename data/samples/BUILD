load("//tools/build:embed.bzl", "embedded_files")

package(default_visibility = ["//:above_data"])

embedded_files(
    name = "mnist",
    srcs = glob(["mnist/**"]),
)
