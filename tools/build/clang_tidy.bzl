"""Runs clang-tidy as build actions, so that results are cached: `bazel build --config=tidy`."""

load("@conda//:paths.bzl", "BUILD_ENV")
load(":cc.bzl", "TORCH_HEADER_PATH")
load(":toolchain.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS", "compile_command")

# Reading LibTorch's headers is most of the work, so a target's files are linted as one: the last, with
# the others included before it. If their private names clash, they are linted one by one.
_COMMAND = """
stamp=$1 tidy=$2 config=$3 sources=($4)
shift 4
lint() { "$tidy" --quiet --config-file "$config" "$@" >"$stamp" 2>&1; }
others=("${sources[@]:0:${#sources[@]}-1}")
lint "${sources[-1]}" -- "$@" "${others[@]/#/-include}" && exit
grep -q clang-diagnostic-error "$stamp" || { cat "$stamp"; exit 1; }
code=0
for source in "${sources[@]}"; do lint "$source" -- "$@" || { cat "$stamp"; code=1; }; done
exit $code
"""

def _clang_tidy_impl(target, ctx):
    if CcInfo not in target or not hasattr(ctx.rule.files, "srcs"):
        return []
    hidden = getattr(ctx.rule.attr, "implementation_deps", [])
    headers = cc_common.merge_compilation_contexts(compilation_contexts = [t[CcInfo].compilation_context for t in [target] + hidden])
    copts = [ctx.file._declarations.path if flag == TORCH_HEADER_PATH else flag for flag in ctx.rule.attr.copts]
    compiler, flags = compile_command(ctx, copts)
    inputs = depset([ctx.file._config, ctx.file._declarations], transitive = [headers.headers])

    # A .cu file is read through the generated file that compiles it for the stand-in.
    sources = [f for f in ctx.rule.files.srcs if f.is_source and f.extension == "cc" or f.path.endswith(".cu.cc")]
    if not sources:
        return []
    stamp = ctx.actions.declare_file("_tidy/%s.ok" % ctx.label.name)
    args = ctx.actions.args()
    args.add_all([stamp, BUILD_ENV + "/bin/clang-tidy", ctx.file._config])
    args.add_joined(sources, join_with = " ")
    args.add("--config=%s/x86_64-conda-linux-gnu-clang.cfg" % compiler.rpartition("/")[0])
    args.add_all(flags)
    args.add_all(headers.defines.to_list() + ctx.rule.attr.local_defines, before_each = "-D")
    args.add_all(headers.quote_includes, before_each = "-iquote")
    args.add_all(headers.system_includes, before_each = "-isystem")
    ctx.actions.run_shell(
        command = _COMMAND,
        arguments = [args],
        inputs = depset(sources, transitive = [inputs]),
        outputs = [stamp],
        mnemonic = "ClangTidy",
        progress_message = "Linting %{label}",
    )
    return [OutputGroupInfo(clang_tidy = depset([stamp]))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = TOOLCHAIN_ATTRS | {
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
        "_declarations": attr.label(default = "//tools/build:torch_declarations", allow_single_file = True),
    },
    fragments = ["cpp"],
    toolchains = TOOLCHAINS,
)
