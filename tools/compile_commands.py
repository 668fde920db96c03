#!/usr/bin/env python3
"""Writes compile_commands.json, for clangd and other editors' tools. Run it again after adding files."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def for_editors(arguments: list[str]) -> list[str]:
    """Only the compiler itself can read its precompiled header, and find its own settings."""
    if "-include-pch" in arguments:
        place = arguments.index("-include-pch")
        arguments[place : place + 2] = ["-include", "torch/torch.h"]
    compiler = Path(arguments[0])
    settings = compiler.parent / "x86_64-conda-linux-gnu-clang++.cfg"
    # With __CLANGD__, Highway compiles a kernel for one instruction set, and the file does not include itself.
    return [f"{compiler}++", f"--config={settings}", "-D__CLANGD__", *arguments[1:]]


def main() -> None:
    bazel = ROOT / "tools/bazel"
    protos = subprocess.check_output([bazel, "query", "kind(genrule, //...)"], cwd=ROOT, text=True).split()
    subprocess.check_call([bazel, "build", *protos], cwd=ROOT)  # The generated headers.
    query = [str(bazel), "aquery", "--output=jsonproto", "--include_artifacts=false", "mnemonic(CppCompile, //...)"]
    commands = {}
    for action in json.loads(subprocess.check_output(query, cwd=ROOT))["actions"]:
        arguments = action["arguments"]
        source = arguments[arguments.index("-c") + 1]
        commands[source] = {"directory": str(ROOT), "file": source, "arguments": for_editors(arguments)}
    out = ROOT / "compile_commands.json"
    out.write_text(json.dumps(list(commands.values()), indent=1))
    print(f"{out}: {len(commands)} files")


if __name__ == "__main__":
    main()
