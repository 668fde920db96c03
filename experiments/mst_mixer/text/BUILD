package(default_visibility = [
    "//:above_experiments",
    "//experiments/mst_mixer:__subpackages__",
])

cc_library(
    name = "text",
    srcs = [
        "regex.cc",
        "tokenizer.cc",
    ],
    hdrs = [
        "regex.h",
        "tokenizer.h",
    ],
    deps = [
        "//data:files",
        "//data/formats:json",
        "//third_party:pcre2",
    ],
)
