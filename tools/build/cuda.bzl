"""CUDA sources: compiled by nvcc under --config=cuda, and always as C++ for the tests' stand-in."""

load("@conda//:paths.bzl", "BUILD_ENV", "WITH_CUDA")

# A card runs the code of an older one in its generation. Later generations compile the PTX.
_ARCHITECTURES = ["-gencode=arch=compute_%d,code=sm_%d" % (sm, sm) for sm in [75, 80, 90, 100, 120]] + [
    "-gencode=arch=compute_90,code=compute_90",
]

def _cuda_object_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".pic.o")
    args = ctx.actions.args()
    args.add_all(["-ccbin", BUILD_ENV + "/bin/x86_64-conda-linux-gnu-g++", "-Xcompiler=-fPIC", "-Xfatbin=-compress-all"])
    args.add_all(["-std=c++20", "-O3", "--expt-relaxed-constexpr", "--Werror=all-warnings", "-I."] + _ARCHITECTURES)
    args.add_all(["-c", ctx.file.src, "-o", output])
    ctx.actions.run(
        executable = BUILD_ENV + "/bin/nvcc",
        arguments = [args],
        inputs = depset([ctx.file.src], transitive = [dep[CcInfo].compilation_context.headers for dep in ctx.attr.deps]),
        outputs = [output],
        mnemonic = "Nvcc",
        progress_message = "Compiling %s with nvcc" % ctx.file.src.short_path,
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([output]))]

_cuda_object = rule(
    implementation = _cuda_object_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "src": attr.label(allow_single_file = [".cu"]),
    },
)

def cuda_library(name, src, deps):
    """Defines NAME, which is empty in a CPU build, and NAME_stand_in, which tests link.

    Args:
      name: the library's name.
      src: one .cu file, which includes no LibTorch header and registers its kernels.
      deps: libraries of the headers that it includes.
    """
    deps = deps + ["//kernels/common:cuda"]
    if WITH_CUDA:
        _cuda_object(name = name + "_object", src = src, deps = deps)
    native.cc_library(name = name, srcs = [name + "_object"] if WITH_CUDA else [], alwayslink = True)

    native.genrule(
        name = name + "_as_cc",
        outs = [src + ".cc"],
        cmd = "echo '#include \"%s/%s\"  // NOLINT' > $@" % (native.package_name(), src),
    )
    native.cc_library(
        name = name + "_stand_in",
        testonly = True,
        srcs = [src + ".cc"],
        textual_hdrs = [src],
        copts = ["-DQUINTET_CUDA_STAND_IN"],
        deps = deps + ["//kernels/testing:cuda_stand_in"],
        alwayslink = True,
    )
