"""Compiles .proto files with the environment's protoc."""

load("@conda//:paths.bzl", "BUILD_ENV")
load(":embed.bzl", "embedded_files")

def proto_cc_library(name, src, deps = [], **kwargs):
    """The C++ classes of one .proto file, with its comments embedded for `--help`.

    Args:
      name: the library's name.
      src: the .proto file.
      deps: the full labels of the proto_cc_library of each file that it imports.
      **kwargs: visibility and the like.
    """
    stem = src.removesuffix(".proto")
    native.filegroup(name = name + "_imports", srcs = [src] + [dep + "_imports" for dep in deps], **kwargs)
    native.genrule(
        name = name + "_protoc",
        srcs = [name + "_imports"],
        outs = [stem + ".pb.h", stem + ".pb.cc", src + ".descriptor"],
        cmd = " ".join([
            "%s/bin/protoc -I. -I%s/include --cpp_out=$(GENDIR)" % (BUILD_ENV, BUILD_ENV),
            "--include_source_info --descriptor_set_out=$(location %s.descriptor)" % src,
            "%s/%s" % (native.package_name(), src),
        ]),
        visibility = ["//visibility:private"],
    )
    embedded_files(name = name + "_descriptor", srcs = [src + ".descriptor"], visibility = ["//visibility:private"])
    native.cc_library(
        name = name,
        srcs = [stem + ".pb.cc"],
        hdrs = [stem + ".pb.h"],
        copts = ["-w"],
        deps = deps + [name + "_descriptor", "//third_party:protobuf"],
        **kwargs
    )
