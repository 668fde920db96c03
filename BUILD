exports_files([".clang-tidy"])

# Dependencies point one way: experiments on lib, lib on data, data on kernels.
package_group(
    name = "above_experiments",
    packages = [
        "//benchmarks/...",
        "//experiments",
        "//tools/...",
    ],
)

package_group(
    name = "above_lib",
    includes = [":above_experiments"],
    packages = [
        "//experiments/...",
        "//lib/...",
    ],
)

package_group(
    name = "above_data",
    includes = [":above_lib"],
    packages = ["//data/..."],
)

package_group(
    name = "above_kernels",
    includes = [":above_data"],
    packages = ["//kernels/..."],
)
