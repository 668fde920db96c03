load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:readers.bzl", "reader_tests")

package(default_visibility = ["//:above_data"])

cc_library(
    name = "csv",
    srcs = ["csv.cc"],
    hdrs = ["csv.h"],
    deps = ["//data:files"],
)

cc_library(
    name = "json",
    hdrs = ["json.h"],
    deps = [
        "//data:files",
        "//third_party:json",
    ],
)

cc_library(
    name = "zip",
    srcs = ["zip.cc"],
    hdrs = ["zip.h"],
    deps = [
        "//data:files",
        "//third_party:zip",
    ],
)

torch_library(
    name = "tensor_bytes",
    hdrs = ["tensor_bytes.h"],
    deps = ["//data:files"],
)

torch_library(
    name = "idx",
    srcs = ["idx.cc"],
    hdrs = ["idx.h"],
    deps = [
        ":tensor_bytes",
        "//third_party:zlib",
    ],
)

torch_library(
    name = "npy",
    srcs = ["npy.cc"],
    hdrs = ["npy.h"],
    deps = [":tensor_bytes"],
)

torch_library(
    name = "npz",
    srcs = ["npz.cc"],
    hdrs = ["npz.h"],
    deps = [
        ":npy",
        ":torch_file",
    ],
)

cc_library(
    name = "gltf",
    srcs = ["gltf.cc"],
    hdrs = ["gltf.h"],
    deps = [
        ":json",
        "//data:files",
    ],
)

torch_library(
    name = "png",
    srcs = ["png.cc"],
    hdrs = ["png.h"],
    deps = [
        "//third_party:absl",
        "//third_party:png",
    ],
)

torch_library(
    name = "image",
    srcs = ["image.cc"],
    hdrs = ["image.h"],
    deps = [
        "//data:files",
        "//third_party:jpeg",
        "//third_party:png",
    ],
)

torch_library(
    name = "flow",
    srcs = ["flow.cc"],
    hdrs = ["flow.h"],
    deps = [
        ":image",
        ":png",
        ":tensor_bytes",
    ],
)

cc_library(
    name = "text_rows",
    srcs = ["text_rows.cc"],
    hdrs = ["text_rows.h"],
    deps = ["//data:files"],
)

torch_library(
    name = "safetensors",
    srcs = ["safetensors.cc"],
    hdrs = ["safetensors.h"],
    deps = [
        ":json",
        ":tensor_bytes",
    ],
)

torch_library(
    name = "torch_file",
    srcs = [
        "pickle.cc",
        "torch_file.cc",
        "torch_storages.cc",
    ],
    hdrs = [
        "pickle.h",
        "torch_file.h",
        "torch_storages.h",
    ],
    deps = [
        ":tensor_bytes",
        ":zip",
    ],
)

torch_library(
    name = "geometry",
    srcs = [
        "geometry.cc",
        "geometry_ply.cc",
        "geometry_text.cc",
    ],
    hdrs = ["geometry.h"],
    deps = [
        ":npy",
        "//data:loader",
    ],
)

cc_library(
    name = "hdf5",
    srcs = [
        "anndata_file.cc",
        "hdf5_array.cc",
    ],
    hdrs = [
        "anndata_file.h",
        "hdf5_array.h",
    ],
    deps = [
        "//data:files",
        "//third_party:hdf5",
    ],
)

torch_library(
    name = "anndata",
    srcs = [
        "anndata_columns.cc",
        "anndata_matrices.cc",
    ],
    hdrs = ["anndata.h"],
    deps = [":hdf5"],
)

filegroup(
    name = "testdata",
    testonly = True,
    srcs = glob(["testdata/*"]),
)

[
    torch_test(
        name = name + "_test",
        srcs = [name + "_test.cc"],
        data = [":testdata"],
        deps = deps + ["//data/testing"],
    )
    for name, deps in {
        "anndata": [":anndata"],
        "formats": [
            ":csv",
            ":idx",
            ":npy",
            ":png",
            ":safetensors",
        ],
        "geometry": [":geometry"],
        "image": [
            ":image",
            ":png",
            ":text_rows",
        ],
        "torch_file": [":torch_file"],
        "npz": [":npz"],
        "csv": [":csv"],
    }.items()
]

reader_tests(
    name = "readers",
    data = [":testdata"],
    deps = [
        ":csv",
        ":flow",
        ":geometry",
        ":idx",
        ":npz",
        ":safetensors",
        ":text_rows",
    ],
)

reader_tests(
    name = "hdf5_readers",
    data = [":testdata"],
    deps = [":anndata"],
)
