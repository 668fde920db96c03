"""The targets that every experiment's folder has."""

load(":cc.bzl", "torch_binary", "torch_library", "torch_test")

def experiment_programs(name):
    """Defines `train`, `eval`, `predict`, the benchmarks' `workload` and `contract_test`.

    Args:
      name: the experiment's library.
    """
    torch_binary(name = "train", srcs = ["train.cc"], deps = [name, "//lib/cli:train_main", "//tools/build:stamp"])
    for program in ["eval", "predict"]:
        torch_binary(name = program, srcs = [program + ".cc"], deps = [name, "//lib/cli:eval_and_predict_mains"])
    torch_library(name = "workload", srcs = ["workload.cc"], hdrs = ["workload.h"], deps = [name])
    torch_test(
        name = "contract_test",
        size = "medium",
        timeout = "long",
        srcs = ["contract_test.cc"],
        data = [":train"],
        deps = ["//lib/testing:trainer_contract"],
    )
