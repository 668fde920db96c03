"""The tests of a folder's readers. See data/testing/readers.h."""

load(":cc.bzl", "torch_library")

def reader_tests(name, deps, data = []):
    """Defines NAME_test, the property tests, and a fuzz target, which needs --config=fuzz.

    Args:
      name: NAME.cc lists the readers. The fuzz target has "fuzz_test" in the place of "readers".
      deps: the libraries that it uses.
      data: its sample files.
    """
    torch_library(
        name = name,
        srcs = [name + ".cc"],
        deps = deps + ["//data/testing:readers"],
        data = data,
        testonly = True,
        alwayslink = True,
    )
    native.cc_test(
        name = name + "_test",
        size = "small",
        deps = [name, "//data/testing:reader_properties", "//kernels/testing:main"],
    )
    native.cc_test(
        name = name.replace("readers", "fuzz_test"),
        size = "medium",
        args = ["-seed=1", "-runs=40000", "-timeout=20", "-malloc_limit_mb=1100", "-verbosity=0"],
        linkopts = ["-fsanitize=fuzzer"],
        deps = [name, "//data/testing:reader_fuzz"],
        tags = ["manual"],
    )
