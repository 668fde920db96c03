"""The C++ toolchain's own command line, for actions that Bazel has no rule for."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

TOOLCHAIN_ATTRS = {"_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain")}
TOOLCHAINS = use_cpp_toolchain()

def compile_command(ctx, copts):
    """Returns the compiler and the flags that a cc_library with these copts gets.

    Args:
      ctx: the context of a rule or aspect with TOOLCHAIN_ATTRS and the cpp fragment.
      copts: flags to put last.

    Returns:
      (path of the compiler, list of flags)
    """
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    variables = cc_common.create_compile_variables(
        cc_toolchain = toolchain,
        feature_configuration = features,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + copts,
        use_pic = True,
    )
    action = {"action_name": ACTION_NAMES.cpp_compile, "feature_configuration": features}
    return (
        cc_common.get_tool_for_action(**action),
        cc_common.get_memory_inefficient_command_line(variables = variables, **action),
    )
