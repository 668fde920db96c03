workspace(name = "quintet")

# Bazel downloads nothing: tools/bazel installs every dependency from conda-forge.
load("//third_party:conda.bzl", "conda_environment")

conda_environment(name = "conda")

# Bazel's built-in workspace would fetch these three only to forward to its native rules.
local_repository(
    name = "rules_cc",
    path = "third_party/rules_cc",
)

local_repository(
    name = "rules_python",
    path = "third_party/rules_python",
)

local_repository(
    name = "bazel_skylib",
    path = "third_party/bazel_skylib",
)
