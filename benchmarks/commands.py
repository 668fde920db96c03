"""Times one experiment's commands from start to exit, at the shapes of `step --size=small`, on data from disk.

Build //experiments:programs and //benchmarks:step first.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def run(*command: object) -> tuple[float, str]:
    """The seconds that it took, and what it printed."""
    start = time.perf_counter()
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.args} failed:\n{result.stderr}")
    return time.perf_counter() - start, result.stdout


def measure(built: Path, name: str, steps: int, words: list[str], scratch: Path) -> dict[str, float]:
    programs = built / "experiments" / name
    step = [built / "benchmarks/step", f"--experiment={name}", *words]
    config, out = scratch / "config.textproto", scratch / "run"
    config.write_text(run(*step, "--print_config")[1])
    # One validation and one save, at the end.
    train = [programs / "train", f"--config={config}", f"trainer.steps={steps}", "trainer.validation.first=false"]
    train += [f"trainer.{part}.every_steps={steps}" for part in ("validation", "checkpoint")]
    run(*train, "--check")  # Fills the caches of generated and downloaded files.
    times = {
        "start_s": run(*train, "--print_config")[0],
        "step_ms": json.loads(run(*step)[1])["median_step_ms"],
        "load_ms": json.loads(run(*step, "--task=load")[1])["median_step_ms"],
        "train_ms": 1000 * run(*train, f"--out={out}")[0] / steps,
        "two_ranks_ms": 1000 * run(*train, f"--out={scratch / 'ranks'}", "--nproc=2")[0] / steps,
        "resume_s": run(*train, f"--out={out}")[0],
    }
    short = [*train, "trainer.max_steps=5", "trainer.validation.enabled=false"]
    saving = run(*short, f"--out={scratch / 'saving'}", "trainer.checkpoint.every_steps=1")[0]
    times["save_s"] = (saving - run(*short, f"--out={scratch / 'short'}")[0]) / 4
    for program in "eval", "predict":
        times[f"{program}_s"] = run(programs / program, f"--checkpoint={out}", f"--out={scratch / program}")[0]
    times["share_of_step_speed"] = times["step_ms"] / times["train_ms"]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other words, such as data.path=DIR, go to `step`.")
    parser.add_argument("name")
    parser.add_argument("--steps", type=int, default=200, help="of the training run")
    parser.add_argument("--built", type=Path, default=Path("bazel-bin"))
    options, words = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        times = measure(options.built, options.name, options.steps, words, Path(scratch))
    print(json.dumps({"system": options.name} | {key: round(value, 2) for key, value in times.items()}))


if __name__ == "__main__":
    main()
