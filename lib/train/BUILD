load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//:above_lib"])

proto_cc_library(
    name = "trainer_proto",
    src = "trainer.proto",
    deps = ["//lib/config:options_proto"],
)

torch_library(
    name = "noise",
    srcs = ["noise.cc"],
    hdrs = ["noise.h"],
    deps = [
        "//data:loader",
        "//kernels/random",
    ],
)

torch_library(
    name = "experiment",
    hdrs = [
        "experiment.h",
        "workload.h",
    ],
    deps = [
        ":noise",
        ":trainer_proto",
        "//data:loader",
        "//lib/checkpoint",
        "//lib/config",
        "//lib/draw",
        "//lib/loggers:logger",
    ],
)

torch_library(
    name = "optimizer",
    srcs = [
        "optimizer.cc",
        "parameters.cc",
        "schedule.cc",
    ],
    hdrs = [
        "optimizer.h",
        "parameters.h",
        "schedule.h",
    ],
    deps = [
        ":trainer_proto",
        "//data/formats:tensor_bytes",
        "//kernels/optimizer",
    ],
)

torch_library(
    name = "runtime",
    srcs = [
        "exceptions.cc",
        "runtime.cc",
    ],
    hdrs = [
        "exceptions.h",
        "runtime.h",
    ],
    deps = [
        ":experiment",
        "//lib/distributed:world",
        "//lib/gpu",
    ],
)

torch_library(
    name = "step",
    srcs = [
        "signals.cc",
        "step.cc",
        "terms.cc",
        "validation.cc",
    ],
    hdrs = [
        "phase.h",
        "signals.h",
        "step.h",
        "terms.h",
        "validation.h",
    ],
    deps = [
        ":optimizer",
        ":runtime",
        "//lib/distributed",
    ],
)

torch_library(
    name = "run_folder",
    srcs = ["run_folder.cc"],
    hdrs = ["run_folder.h"],
    deps = [
        "//data/formats:json",
        "//lib/checkpoint",
        "//lib/config",
    ],
)

torch_library(
    name = "trainer",
    srcs = [
        "anomaly.cc",
        "loop.cc",
        "profiler.cc",
        "provenance.cc",
        "recorder.cc",
        "setup.cc",
        "trainer.cc",
    ],
    hdrs = [
        "anomaly.h",
        "loop.h",
        "position.h",
        "profiler.h",
        "provenance.h",
        "recorder.h",
        "setup.h",
        "trainer.h",
    ],
    deps = [
        ":run_folder",
        ":step",
        "//lib/loggers",
    ],
)

torch_test(
    name = "schedule_test",
    srcs = ["schedule_test.cc"],
    deps = [
        ":optimizer",
        "//data/testing",
        "//lib/config",
    ],
)

[
    torch_test(
        name = name,
        size = "medium",
        srcs = [name + ".cc"],
        data = [
            "//lib/testing/toy:eval",
            "//lib/testing/toy:train",
            "//tools/checkpoint",
            "//tools/runs",
        ],
        deps = ["//lib/testing:runs"],
    )
    for name in [
        "faults_test",
        "features_test",
    ]
]
