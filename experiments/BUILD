load("//tools/build:cc.bzl", "torch_library")

EXPERIMENTS = subpackages(include = ["*"])

genrule(
    name = "workloads_header",
    outs = ["workloads.h"],
    cmd = "cat > $@ <<'END'\n%s\n#define QUINTET_WORKLOADS %s\nEND" % (
        "\n".join(['#include "experiments/%s/workload.h"' % name for name in EXPERIMENTS]),
        ", ".join([name + "::BenchmarkWorkload()" for name in EXPERIMENTS]),
    ),
)

# Every experiment's benchmark workload, so that a new folder needs no entry elsewhere.
torch_library(
    name = "workloads",
    hdrs = ["workloads.h"],
    visibility = ["//benchmarks:__pkg__"],
    deps = ["//experiments/%s:workload" % name for name in EXPERIMENTS],
)

filegroup(
    name = "programs",
    srcs = ["//experiments/%s:programs" % name for name in EXPERIMENTS],
    visibility = ["//tools:__pkg__"],
)
