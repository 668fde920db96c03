"""Runs clang-tidy as build actions, so that results are cached: `bazel build --config=tidy`."""

load("@conda//:paths.bzl", "BUILD_ENV")
load(":toolchain.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS", "compile_command")

def _clang_tidy_impl(target, ctx):
    if CcInfo not in target or not hasattr(ctx.rule.files, "srcs"):
        return []
    hidden = getattr(ctx.rule.attr, "implementation_deps", [])
    headers = cc_common.merge_compilation_contexts(compilation_contexts = [t[CcInfo].compilation_context for t in [target] + hidden])
    extra_inputs = getattr(ctx.rule.attr, "additional_compiler_inputs", [])
    copts = [ctx.expand_location(flag, extra_inputs) for flag in ctx.rule.attr.copts]
    compiler, flags = compile_command(ctx, copts)
    inputs = depset([ctx.file._config], transitive = [headers.headers] + [t.files for t in extra_inputs])

    stamps = []
    for source in ctx.rule.files.srcs:
        # A .cu file is read through the generated file that compiles it for the stand-in.
        if not (source.is_source and source.extension == "cc" or source.path.endswith(".cu.cc")):
            continue
        stamp = ctx.actions.declare_file("_tidy/%s/%s.ok" % (ctx.label.name, source.basename))
        args = ctx.actions.args()
        args.add_all([stamp, BUILD_ENV + "/bin/clang-tidy", "--quiet", "--config-file", ctx.file._config, source, "--"])
        args.add("--config=%s/x86_64-conda-linux-gnu-clang.cfg" % compiler.rpartition("/")[0])
        args.add_all(flags)
        args.add_all(headers.defines.to_list() + ctx.rule.attr.local_defines, before_each = "-D")
        args.add_all(headers.quote_includes, before_each = "-iquote")
        args.add_all(headers.system_includes, before_each = "-isystem")
        ctx.actions.run_shell(
            command = 'stamp=$1; shift; "$@" >"$stamp" 2>&1 || { cat "$stamp"; exit 1; }',
            arguments = [args],
            inputs = depset([source], transitive = [inputs]),
            outputs = [stamp],
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(clang_tidy = depset(stamps))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = TOOLCHAIN_ATTRS | {"_config": attr.label(default = "//:.clang-tidy", allow_single_file = True)},
    fragments = ["cpp"],
    toolchains = TOOLCHAINS,
)
