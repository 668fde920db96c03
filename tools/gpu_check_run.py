#!/usr/bin/env python3
"""Checks Quintet on this machine's GPU, within a time limit, and writes one results file."""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

BUNDLE = Path(__file__).resolve().parent


@dataclass
class Check:
    name: str
    command: list[str]
    seconds: float  # Its own limit, so that one hang leaves time for the rest.
    expected: str = ""  # A pattern that the output must hold.
    skip: str = ""  # Why it cannot run here.


def google_test(name: str, program: str, pattern: str, seconds: float) -> Check:
    # A filter that matches nothing, or only skipped tests, has checked nothing.
    return Check(name, [program, f"--gtest_filter={pattern}", "--gtest_brief=1"], seconds, r"PASSED +\] [1-9]")


def correctness_checks(models: list[str], device: str, scratch: Path) -> Iterator[Check]:
    on_gpu = device == "cuda"
    needs_gpu = "" if on_gpu else "no GPU"
    variants = "*/Cuda" if on_gpu else "*/Avx2"
    kernels = sorted(path.parent.name for path in BUNDLE.glob("kernels/*/op_test"))
    for kernel in kernels:
        yield google_test(f"kernel/{kernel}", f"kernels/{kernel}/op_test", variants, 40)
    for model in models:
        yield google_test(f"parity/{model}", f"experiments/{model}/parity_test", variants, 60)
        out = f"--out={scratch / model}"
        train = [f"experiments/{model}/train", out, f"trainer.device={device}"]
        yield Check(f"demo/{model}", [*train, "trainer.max_steps=100"], 40, "Done at step 100")
        # One launched rank sums its gradients through NCCL, or through Gloo on a CPU.
        resume = [*train, "trainer.max_steps=200", "--nproc=1"]
        yield Check(f"resume_on_one_rank/{model}", resume, 40, "Resuming from step 100")
        evaluate = [f"experiments/{model}/eval", f"--checkpoint={scratch / model}", f"{out}-eval"]
        yield Check(f"eval/{model}", [*evaluate, f"trainer.device={device}"], 40, "Results")
    graph_tests = {"cache": "lib/gpu/gpu_test", "toy": "lib/testing/toy/contract_test"}
    graph_tests |= {model: f"experiments/{model}/contract_test" for model in models}
    for name, program in graph_tests.items():
        check = google_test(f"graphs/{name}", program, "*RealGraphs:*OnAGpu*", 60)
        check.skip = needs_gpu
        yield check
    sanitizer = shutil.which("compute-sanitizer") or shutil.which("compute-sanitizer", path="/usr/local/cuda/bin")
    for kernel in kernels:
        for tool in ["memcheck", "racecheck"] if kernel == "induced_level" else ["memcheck"]:
            cases = "*Fold*/Cuda:*Unfold*/Cuda:*PlainSoftmax*/Cuda" if tool == "racecheck" else variants
            check = google_test(f"{tool}/{kernel}", f"kernels/{kernel}/op_test", cases, 30)
            check.command = [str(sanitizer), f"--tool={tool}", "--error-exitcode=1", *check.command]
            check.skip = needs_gpu or ("" if sanitizer else "compute-sanitizer is not on the PATH")
            yield check


def speed_checks(models: list[str], device: str, size: str) -> Iterator[Check]:
    for program in sorted(BUNDLE.glob("benchmarks/*_benchmark")):
        yield Check(f"benchmark/{program.name}", [str(program), "--benchmark_min_time=0.03s"], 20, "/fused/")
    for model in models:
        step = ["benchmarks/step", f"--experiment={model}", f"--size={size}", f"trainer.device={device}"]
        yield Check(f"step/{model}", [*step, "trainer.cuda.graphs=false", "trainer.profile_steps=3"], 30, "median")
        yield Check(
            f"step_graphs/{model}",
            [*step, "trainer.cuda.graphs=true"],
            30,
            "median",
            "" if device == "cuda" else "no GPU",
        )
    # Last, because torch.compile may take whatever time is left.
    for compiled in ("false", "true"):
        for model in models:
            compare = ["benchmarks/compare", model, "--originals=originals", f"--python={sys.executable}"]
            compare += [f"--size={size}", f"--device={device}", "--rounds=1", f"--compile={compiled}"]
            skip = "" if (BUNDLE / "originals" / model).is_dir() else "the bundle was packed without this original"
            yield Check(f"compare{'_compiled' if compiled == 'true' else ''}/{model}", compare, 540, "speedup", skip)


def end_tree(process: int) -> None:
    """Kills a session. Our programs start their children in groups of their own."""
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if os.getsid(int(entry.name)) == process:
                os.kill(int(entry.name), signal.SIGKILL)
        except ProcessLookupError:
            pass


def perform(check: Check, seconds_left: float) -> dict[str, Any]:
    if check.skip or seconds_left < 2:
        return {"status": "skipped" if check.skip else "out of time", "output": check.skip}
    start = time.monotonic()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(check.command, cwd=BUNDLE, stdout=log, stderr=log, start_new_session=True)
        try:
            status = "passed" if process.wait(min(check.seconds, seconds_left)) == 0 else "failed"
        except subprocess.TimeoutExpired:
            end_tree(process.pid)
            status = "out of time"
        log.seek(0)
        output = log.read().decode(errors="replace")
    if status == "passed" and not re.search(check.expected, output):
        status = "failed"
    return {
        "status": status,
        "seconds": round(time.monotonic() - start, 1),
        "command": check.command,
        "output": output[-20000:],
    }


def main() -> int:
    start = time.monotonic()
    known = sorted(path.name for path in (BUNDLE / "experiments").iterdir())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=known, default=known)
    parser.add_argument("--only", default="", help="a pattern for the names of the checks to run")
    parser.add_argument("--rehearse", action="store_true", help="runs on the CPU, at the small size")
    parser.add_argument("--seconds", type=float, default=520, help="the limit for everything")
    parser.add_argument("--results", type=Path, default=Path("gpu_check_results.json"))
    options = parser.parse_args()

    wanted = (BUNDLE / "torch_version").read_text().strip()
    if torch.__version__ != wanted:
        parser.error(f"this bundle was built for PyTorch {wanted}, but this Python has {torch.__version__}")
    if not options.rehearse and not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU; --rehearse runs on the CPU")
    link = BUNDLE / "installed_torch"  # Named `torch`, it would be what the next run imports.
    link.unlink(missing_ok=True)
    link.symlink_to(torch.__path__[0])

    device, size = ("cpu", "small") if options.rehearse else ("cuda", "paper")
    checks: dict[str, dict[str, Any]] = {}
    name = "cpu" if options.rehearse else torch.cuda.get_device_name()
    results = {"commit": (BUNDLE / "commit").read_text().strip(), "torch": wanted, "device": name, "checks": checks}
    with tempfile.TemporaryDirectory() as scratch:
        for check in [
            *correctness_checks(options.models, device, Path(scratch)),
            *speed_checks(options.models, device, size),
        ]:
            if not re.search(options.only, check.name):
                continue
            result = checks[check.name] = perform(check, options.seconds - (time.monotonic() - start))
            print(f"{check.name:40} {result['status']:12} {result.get('seconds', result['output'])}", flush=True)
            options.results.write_text(json.dumps(results, indent=1) + "\n")

    statuses = [result["status"] for result in checks.values()]
    passed, skipped = statuses.count("passed"), statuses.count("skipped")
    failed = len(statuses) - passed - skipped
    print(f"Results: {options.results}\n{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
