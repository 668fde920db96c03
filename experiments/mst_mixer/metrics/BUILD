package(default_visibility = ["//experiments/mst_mixer:__subpackages__"])

cc_library(
    name = "metrics",
    srcs = [
        "meteor.cc",
        "meteor_tables.cc",
        "overlap.cc",
        "ptb.cc",
        "stemmer.cc",
        "wordnet.cc",
        "wups.cc",
    ],
    hdrs = [
        "meteor.h",
        "meteor_tables.h",
        "overlap.h",
        "ptb.h",
        "stemmer.h",
        "wordnet.h",
        "words.h",
        "wups.h",
    ],
    deps = [
        "//data/formats:zip",
        "//experiments/mst_mixer/text",
        "//third_party:zlib",
    ],
)

cc_test(
    name = "metrics_test",
    size = "small",
    srcs = ["metrics_test.cc"],
    linkopts = ["-lgtest_main"],
    deps = [
        ":metrics",
        "//data/testing",
    ],
)
