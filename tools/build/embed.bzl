"""Builds files into a program, so that it runs from any folder. See data/embedded_files.h."""

def _embedded_source_impl(ctx):
    lines = ['#include "data/embedded_files.h"', "namespace {"]
    for index, file in enumerate(ctx.files.srcs):
        lines += [
            "constexpr unsigned char kBytes%d[] = {" % index,
            '#embed "%s"' % file.path,
            "};",
            'const quintet::EmbeddedFile kFile%d("%s", kBytes%d);' % (index, file.short_path, index),
        ]
    ctx.actions.write(ctx.outputs.out, "\n".join(lines + ["}  // namespace", ""]))

_embedded_source = rule(
    implementation = _embedded_source_impl,
    attrs = {"out": attr.output(), "srcs": attr.label_list(allow_files = True)},
)

def embedded_files(name, srcs, **kwargs):
    """A library that registers each of `srcs` under its path in the repository."""
    _embedded_source(name = name + "_source", srcs = srcs, out = name + ".embedded.cc", visibility = ["//visibility:private"])
    native.cc_library(
        name = name,
        srcs = [name + ".embedded.cc"],
        textual_hdrs = srcs,
        copts = ["-Wno-c23-extensions", "-iquote."],
        deps = ["//data:embedded_files"],
        alwayslink = True,
        **kwargs
    )
