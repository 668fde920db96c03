"""CUDA sources: compiled by nvcc on request, and as C++ for the tests' stand-in runtime."""

_NvccInfo = provider("Where nvcc is.", fields = ["path"])

nvcc_flag = rule(
    implementation = lambda ctx: [_NvccInfo(path = ctx.build_setting_value)],
    build_setting = config.string(flag = True),
)

def _cuda_object_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".o")
    args = ctx.actions.args()
    args.add(ctx.attr._nvcc[_NvccInfo].path)
    args.add_all(["-std=c++20", "-O3", "--expt-relaxed-constexpr", "--Werror=all-warnings", "-I."])
    args.add_all(["-gencode=arch=compute_75,code=sm_75", "-gencode=arch=compute_90,code=[sm_90,compute_90]"])
    args.add_all(["-c", ctx.file.src, "-o", output])
    ctx.actions.run_shell(
        # nvcc looks for its host compiler on the PATH; a conda environment has it beside nvcc.
        command = 'PATH=$(dirname "$1"):$PATH "$@"',
        arguments = [args],
        inputs = depset([ctx.file.src], transitive = [dep[CcInfo].compilation_context.headers for dep in ctx.attr.deps]),
        outputs = [output],
        mnemonic = "Nvcc",
        progress_message = "Compiling %s with nvcc" % ctx.file.src.short_path,
        use_default_shell_env = True,
    )

    # Not a default output, so `//...` builds without nvcc.
    return [OutputGroupInfo(cuda_objects = depset([output]))]

_cuda_object = rule(
    implementation = _cuda_object_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "src": attr.label(allow_single_file = [".cu"]),
        "_nvcc": attr.label(default = "//tools/build:nvcc"),
    },
)

def cuda_library(name, src, deps):
    """Defines NAME_object, which `--config=nvcc` builds, and NAME_stand_in, which tests link.

    Args:
      name: the prefix of both targets.
      src: one .cu file, which includes no LibTorch header.
      deps: libraries of the headers that it includes.
    """
    deps = deps + ["//kernels/common:cuda"]
    _cuda_object(name = name + "_object", src = src, deps = deps)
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
