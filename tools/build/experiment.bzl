"""The targets that every experiment's folder has."""

load(":cc.bzl", "torch_binary", "torch_library", "torch_test")
load(":embed.bzl", "embedded_files")
load(":proto.bzl", "proto_cc_library")

def experiment_config(name):
    """Defines NAME from config.proto, and `recipes` from configs/."""
    proto_cc_library(name = name, src = "config.proto", deps = ["//lib/config:options_proto", "//lib/train:trainer_proto"])
    embedded_files(name = "recipes", srcs = native.glob(["configs/*.textproto"]))

def experiment_programs(name, experiment):
    """Defines `train`, `eval`, `predict`, the benchmarks' `workload` and `contract_test`.

    Args:
      name: a group of the three programs.
      experiment: the experiment's library.
    """
    native.filegroup(name = name, srcs = [":eval", ":predict", ":train"])
    torch_binary(name = "train", srcs = ["train.cc"], deps = [experiment, "//lib/cli:train_main", "//tools/build:stamp"])
    for program in ["eval", "predict"]:
        torch_binary(name = program, srcs = [program + ".cc"], deps = [experiment, "//lib/cli:eval_and_predict_mains"])
    torch_library(name = "workload", srcs = ["workload.cc"], hdrs = ["workload.h"], deps = [experiment])
    torch_test(
        name = "contract_test",
        size = "medium",
        timeout = "long",
        srcs = ["contract_test.cc"],
        data = [":train"],
        deps = ["//lib/testing:trainer_contract"],
    )

def parity_test(name, deps):
    """Defines `parity_cases`, and the test that replays them."""
    native.filegroup(name = "parity_cases", testonly = True, srcs = native.glob(["testdata/parity/*"]))
    torch_test(
        name = name,
        size = "medium",
        srcs = native.glob(["parity*test.*"]),
        data = [":parity_cases"],
        deps = deps + ["//data/testing", "//lib/testing:parity_case"],
    )

def programs_test(name, deps = [], data = []):
    """The test that runs the three programs as a user would."""
    torch_test(
        name = name,
        size = "medium",
        srcs = [name + ".cc"],
        data = data + [":programs"],
        deps = deps + ["//lib/testing:runs"],
    )
