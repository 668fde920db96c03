load(":cc.bzl", "TORCH_API_INCLUDE", "TORCH_COPTS")
load(":embed.bzl", "embedded_files")
load(":precompiled_header.bzl", "precompiled_header")

package(default_visibility = ["//visibility:public"])

[
    precompiled_header(
        name = name,
        copts = TORCH_COPTS + copts,
        header = TORCH_API_INCLUDE + "/torch/torch.h",
        includes = [
            "absl/container/flat_hash_map.h",
            "absl/status/statusor.h",
            "absl/strings/str_cat.h",
            "absl/strings/str_format.h",
            "absl/strings/str_join.h",
            "absl/strings/str_split.h",
            "filesystem",
            "gmock/gmock.h",
            "google/protobuf/descriptor.pb.h",
            "nlohmann/json.hpp",
        ],
    )
    for name, copts in {
        "torch_header": [],
        # clang-tidy loads and walks the whole header for each target, so its copy has no function bodies.
        "torch_declarations": [
            "-Xclang",
            "-skip-function-bodies",
        ],
    }.items()
]

genrule(
    name = "stamp_text",
    outs = ["stamp.txt"],
    cmd = "grep ^STABLE_ bazel-out/stable-status.txt > $@",
    stamp = True,
)

# The commit and uncommitted diff. It changes with every edit, so only `train` programs link it.
embedded_files(
    name = "stamp",
    srcs = ["stamp.txt"],
)
