load("//tools/build:cc.bzl", "torch_library")

package(
    default_testonly = True,
    default_visibility = ["//:above_lib"],
)

torch_library(
    name = "parity_case",
    srcs = ["parity_case.cc"],
    hdrs = ["parity_case.h"],
    deps = [
        "//data:loader",
        "//kernels/testing:harness",
        "//lib/checkpoint",
    ],
)

torch_library(
    name = "runs",
    srcs = ["runs.cc"],
    hdrs = ["runs.h"],
    deps = [
        "//data/testing",
        "//lib/checkpoint",
        "//lib/cli:subprocess",
        "//lib/loggers",
    ],
)

torch_library(
    name = "trainer_contract",
    srcs = ["trainer_contract.cc"],
    hdrs = ["trainer_contract.h"],
    deps = [":runs"],
    alwayslink = True,
)

# Manual, because it needs the Python programs of tools/environments/interop.txt.
sh_test(
    name = "interop_test",
    size = "medium",
    srcs = ["interop_test.sh"],
    data = [
        "interop_test.py",
        "//lib/testing/toy:train",
    ],
    tags = [
        "interop",
        "manual",
    ],
)
