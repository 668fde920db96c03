sh_test(
    name = "environment_test",
    size = "small",
    srcs = ["environment_test.sh"],
    data = [
        "environment",
        "environments/lint.txt",
    ],
)
