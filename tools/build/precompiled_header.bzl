"""Precompiles third-party headers, which cuts a LibTorch file's compile time to a third."""

load(":toolchain.bzl", "TOOLCHAINS", "TOOLCHAIN_ATTRS", "compile_command")

def _precompiled_header_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".pch")
    compiler, flags = compile_command(ctx, ctx.attr.copts)
    args = ctx.actions.args()
    args.add_all(flags)
    args.add_all(["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"])
    args.add_all(ctx.attr.includes, before_each = "-include")
    args.add_all(["-x", "c++-header", "-c", ctx.attr.header, "-o", output])
    ctx.actions.run(
        executable = compiler,
        arguments = [args],
        outputs = [output],
        mnemonic = "PrecompileHeader",
        progress_message = "Precompiling " + ctx.attr.header,
    )
    return [DefaultInfo(files = depset([output]))]

# Only installed headers may go in: a file of the project has another path in each sandbox.
precompiled_header = rule(
    implementation = _precompiled_header_impl,
    attrs = TOOLCHAIN_ATTRS | {
        "copts": attr.string_list(),
        "header": attr.string(mandatory = True, doc = "The absolute path of the last header."),
        "includes": attr.string_list(doc = "Headers to read before it."),
    },
    fragments = ["cpp"],
    toolchains = TOOLCHAINS,
)
