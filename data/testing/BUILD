package(
    default_testonly = True,
    default_visibility = ["//:above_data"],
)

cc_library(
    name = "testing",
    hdrs = ["status_and_files.h"],
    deps = [
        "//data:files",
        "//third_party:gtest",
    ],
)

cc_library(
    name = "readers",
    srcs = ["folder_readers.cc"],
    hdrs = ["readers.h"],
    deps = ["//data:files"],
)

cc_library(
    name = "reader_properties",
    srcs = ["reader_properties.cc"],
    deps = [
        ":readers",
        ":testing",
    ],
    alwayslink = True,
)

cc_library(
    name = "reader_fuzz",
    srcs = ["reader_fuzz.cc"],
    deps = [":readers"],
    alwayslink = True,
)
