sh_test(
    name = "environment_test",
    size = "small",
    srcs = ["environment_test.sh"],
    data = [
        "environment",
        "environments/lint.txt",
    ],
)

sh_binary(
    name = "package",
    srcs = ["package.sh"],
    data = [
        "//experiments:programs",
        "//tools/checkpoint",
        "//tools/runs",
    ],
)

sh_test(
    name = "slurm_test",
    size = "small",
    srcs = ["slurm_test.sh"],
    data = [
        "examples/train.sbatch",
        "//lib/testing/toy:train",
    ],
)
