load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:experiment.bzl", "experiment_config", "experiment_programs", "parity_test", "programs_test")

package(default_visibility = [
    "//:above_experiments",
    "//experiments/setvae:__subpackages__",
])

experiment_config(name = "config_proto")

torch_library(
    name = "setvae",
    srcs = [
        "evaluation.cc",
        "experiment.cc",
        "inference.cc",
        "pictures.cc",
        "prediction.cc",
    ],
    hdrs = [
        "evaluation.h",
        "experiment.h",
        "inference.h",
        "pictures.h",
        "prediction.h",
    ],
    deps = [
        ":recipes",
        "//data/formats:csv",
        "//data/formats:png",
        "//experiments/setvae/data",
        "//experiments/setvae/metrics",
        "//experiments/setvae/model",
    ],
)

experiment_programs(
    name = "programs",
    experiment = ":setvae",
)

parity_test(
    name = "parity_test",
    deps = [
        ":setvae",
        "//kernels/chamfer:cuda_stand_in",
        "//kernels/chamfer_pairs:cuda_stand_in",
        "//kernels/induced_level:cuda_stand_in",
        "//kernels/matching:cuda_stand_in",
    ],
)

programs_test(
    name = "programs_test",
    data = [
        "//data/formats:testdata",
        "//data/samples:mnist_files",
    ],
    deps = [
        "//data/formats:npy",
    ],
)

torch_test(
    name = "graph_test",
    srcs = ["graph_test.cc"],
    deps = [
        ":setvae",
        "//data/testing",
        "//kernels/testing:harness",
    ],
)
