"""C++ targets that use LibTorch. A target that does not is a plain cc_library, which builds faster."""

load("@conda//:paths.bzl", "LIBTORCH")

TORCH_API_INCLUDE = LIBTORCH + "/include/torch/csrc/api/include"
TORCH_COPTS = ["-isystem" + TORCH_API_INCLUDE]

_HEADER = "//tools/build:torch_header"
TORCH_HEADER_PATH = "$(location %s)" % _HEADER

def torch_library(name, deps = [], **kwargs):
    """A cc_library compiled with the precompiled header."""
    native.cc_library(
        name = name,
        additional_compiler_inputs = [_HEADER],
        copts = TORCH_COPTS + ["-include-pch", TORCH_HEADER_PATH],
        deps = deps + ["//third_party:torch"],
        **kwargs
    )

def _program(rule, name, srcs, deps, testonly = False, **kwargs):
    # Only cc_library can name the precompiled header as an input.
    torch_library(
        name = name + "_sources",
        srcs = srcs,
        deps = deps,
        alwayslink = True,
        testonly = testonly,
        visibility = ["//visibility:private"],
    )
    rule(name = name, deps = [name + "_sources"], testonly = testonly, **kwargs)

def torch_binary(name, srcs, deps = [], **kwargs):
    """A cc_binary compiled with the precompiled header."""
    _program(native.cc_binary, name, srcs, deps, **kwargs)

def torch_test(name, srcs, deps = [], size = "small", **kwargs):
    """A GoogleTest program compiled with the precompiled header."""
    _program(native.cc_test, name, srcs, deps + ["//kernels/testing:main"], testonly = True, size = size, **kwargs)
