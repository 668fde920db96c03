"""Checks that real TensorBoard, wandb, torchrun and PyTorch work with the trainer, on loopback."""

import gzip
import http.server
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import urllib.parse
import urllib.request
from pathlib import Path

import torch
from safetensors.torch import load_file

TRAIN = "lib/testing/toy/train"
TOOLS = Path(sys.executable).parent
os.environ.update(GLOO_SOCKET_IFNAME="lo", no_proxy="127.0.0.1", HOME=tempfile.mkdtemp())


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(attempt):
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline:
        try:
            if result := attempt():
                return result
        except (OSError, ValueError):
            pass
        time.sleep(0.05)
    raise TimeoutError


def run(*command, **variables):
    done = subprocess.run(
        command,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=200,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def train(*settings):
    out = Path(tempfile.mkdtemp())
    run(TRAIN, f"--out={out}", *settings)
    return out


def losses(out):
    rows = map(json.loads, (out / "metrics.jsonl").read_text().splitlines())
    return [(row["step"], row["loss"]) for row in rows if row["split"] == "train"]


class FakeWandbServer(http.server.BaseHTTPRequestHandler):
    posts = ()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        type(self).posts += (json.loads(gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body),)
        project = {"id": "p", "name": "sweep", "entity": {"id": "e", "name": "me"}}
        bucket = {
            "id": "b",
            "name": "run",
            "displayName": "run",
            "config": "{}",
            "project": project,
        }
        data = {
            "viewer": {
                "id": "v",
                "entity": "me",
                "username": "me",
                "flags": "{}",
                "teams": {"edges": []},
            },
            "upsertBucket": {"bucket": bucket, "inserted": True},
            "createRunFiles": {"runID": "b", "uploadHeaders": [], "files": []},
            "serverInfo": {"features": []},
        }
        reply = json.dumps({"data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


class ReadersTest(unittest.TestCase):
    """Reads a run that was killed well after its last checkpoint, and resumed."""

    @classmethod
    def setUpClass(cls):
        cls.out = Path(tempfile.mkdtemp())
        command = [
            TRAIN,
            f"--out={cls.out}",
            "trainer.steps=300",
            "trainer.validation.every_steps=100",
        ]
        command += [
            "trainer.log.wandb_project=sweep",
            "trainer.log.wandb_name=first try",
        ]
        # Slow validation holds the run at step 200, with a checkpoint of step 100.
        with subprocess.Popen([*command, "data.validation_delay_ms=1000"], stdout=subprocess.DEVNULL) as process:
            eventually(lambda: len(losses(cls.out)) >= 200)
            process.kill()
        assert "Resuming from step 100" in run(*command)

    def test_both_tensorboard_loaders_see_each_step_once(self):
        for fast in ("false", "true"):
            port = free_port()
            command = [
                TOOLS / "tensorboard",
                "--logdir",
                self.out / "tensorboard",
                "--host",
                "127.0.0.1",
            ]
            command += ["--port", str(port), "--load_fast", fast]
            with (
                self.subTest(fast),
                subprocess.Popen(command, stderr=subprocess.DEVNULL) as server,
            ):
                try:
                    self.check_tensorboard(port)
                finally:
                    server.terminate()

    def check_tensorboard(self, port):
        def get(route, **query):
            with urllib.request.urlopen(
                f"http://127.0.0.1:{port}/data/plugin/{route}?{urllib.parse.urlencode(query)}"
            ) as reply:
                return json.load(reply)

        def scalars():
            points = get("scalars/scalars", run=".", tag="train/loss")
            return points if points and points[-1][1] == 300 else None

        points = eventually(scalars)
        self.assertEqual([step for _, step, _ in points], list(range(1, 301)))
        self.assertAlmostEqual(points[-1][2], losses(self.out)[-1][1], places=6)
        self.assertEqual(
            [image["step"] for image in get("images/images", run=".", tag="weights")],
            [100, 200, 300],
        )
        self.assertEqual(
            get("mesh/meshes", run=".", tag="weights", sample=0)[0]["data_shape"],
            [1, 11, 3],
        )
        settings = get("hparams/experiment", request="{}")["hparamInfos"]
        self.assertIn("trainer.optimizer.lr", [setting["name"] for setting in settings])

    def test_wandb_sync_uploads_each_step_once(self):
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), FakeWandbServer) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            (folder,) = (self.out / "wandb").iterdir()
            address = f"http://127.0.0.1:{server.server_port}"
            run(
                TOOLS / "wandb",
                "sync",
                folder,
                WANDB_BASE_URL=address,
                WANDB_API_KEY="0" * 40,
                WANDB_ERROR_REPORTING="false",
            )
            server.shutdown()
        posts = FakeWandbServer.posts
        chunks = [
            post["files"]["wandb-history.jsonl"]["content"]
            for post in posts
            if "wandb-history.jsonl" in post.get("files", {})
        ]
        history = [json.loads(line) for chunk in chunks for line in chunk]
        self.assertEqual([(row["_step"], row["train/loss"]) for row in history], losses(self.out))
        self.assertIn("val/loss", history[99])
        created = next(post["variables"] for post in posts if post.get("variables", {}).get("displayName"))
        self.assertEqual((created["project"], created["displayName"]), ("sweep", "first try"))
        self.assertEqual(json.loads(created["config"])["trainer.steps"]["value"], 300)
        self.assertIn(0, [post.get("exitcode") for post in posts])


class LaunchersTest(unittest.TestCase):
    SETTINGS = ("trainer.steps=400", "trainer.checkpoint.every_steps=10")

    @classmethod
    def setUpClass(cls):
        cls.want = losses(train("--nproc=2", *cls.SETTINGS))

    def test_torchrun_restarts_a_killed_rank(self):
        out = Path(tempfile.mkdtemp())
        command = [
            TOOLS / "torchrun",
            "--nproc-per-node=2",
            "--max-restarts=1",
            "--master-addr=127.0.0.1",
        ]
        command += [
            f"--master-port={free_port()}",
            "--no-python",
            TRAIN,
            f"--out={out}",
            *self.SETTINGS,
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as launcher:
            eventually(lambda: len(losses(out)) > 20)
            statuses = Path("/proc").glob("[0-9]*/status")
            rank = next(path for path in statuses if path.exists() and f"\nPPid:\t{launcher.pid}\n" in path.read_text())
            os.kill(int(rank.parent.name), signal.SIGKILL)
            self.assertEqual(launcher.wait(200), 0)
        self.assertEqual(losses(out), self.want)
        self.assertEqual(len(json.loads((out / "run.json").read_text())["earlier_starts"]), 1)

    def test_ranks_meet_under_the_variables_of_srun(self):
        out = Path(tempfile.mkdtemp())
        shared = {
            "SLURM_STEP_NUM_TASKS": "2",
            "SLURM_STEP_NODELIST": "127.0.0.[1-2]",
            "MASTER_PORT": str(free_port()),
        }
        ranks = [
            subprocess.Popen(
                [TRAIN, f"--out={out}", *self.SETTINGS],
                env=os.environ | shared | {"SLURM_PROCID": rank, "SLURM_LOCALID": rank},
                stdout=subprocess.DEVNULL,
            )
            for rank in "01"
        ]
        self.assertEqual([rank.wait(200) for rank in ranks], [0, 0])
        self.assertEqual(losses(out), self.want)


class PyTorchTest(unittest.TestCase):
    @staticmethod
    def toy():
        """The toy model, with its parameters in another order than ours."""
        model = torch.nn.Module()
        model.late = torch.nn.Parameter(torch.ones(8))
        model.unused = torch.nn.Parameter(torch.ones(3))
        model.norm = torch.nn.BatchNorm1d(8)
        model.head = torch.nn.Linear(8, 11, bias=False)
        model.hidden = torch.nn.Linear(8, 8)
        model.embedding = torch.nn.Embedding(11, 8, _weight=model.head.weight)
        model.embedding.weight = model.head.weight
        return model

    def test_python_loads_our_weights_strictly(self):
        model = self.toy()
        model.load_state_dict(load_file(train() / "checkpoints/best/model.safetensors"), strict=True)
        self.assertEqual(model.norm.num_batches_tracked, 20)

    def test_resume_from_takes_an_originals_optimizer(self):
        model = self.toy()
        parameters = dict(model.named_parameters())
        biases = [value for name, value in parameters.items() if name.endswith("bias")]
        others = [value for name, value in parameters.items() if not name.endswith("bias")]
        single, grouped = (
            torch.optim.AdamW(parameters.values()),
            torch.optim.AdamW([{"params": biases}, {"params": others}]),
        )
        for optimizer in (single, grouped) * 3:
            for value in parameters.values():
                value.grad = torch.randn_like(value)
            optimizer.step()
        weights = {f"module.{name}": value for name, value in model.state_dict().items()}
        folder = Path(tempfile.mkdtemp())
        torch.save(
            {"model": weights, "optimizer": single.state_dict(), "epoch": 2},
            folder / "epochs.pt",
        )
        torch.save(
            {
                "state_dict": weights,
                "optimizer_states": [grouped.state_dict()],
                "global_step": 7,
                "epoch": 1,
            },
            folder / "lightning.ckpt",
        )
        torch.save(weights, folder / "model", _use_new_zipfile_serialization=False)
        torch.save(single.state_dict(), folder / "opt", _use_new_zipfile_serialization=False)

        for name, optimizer, step, more in [
            ("epochs.pt", single, 10, []),
            (
                "lightning.ckpt",
                grouped,
                7,
                ["trainer.optimizer.groups[0].match=*.bias"],
            ),
            ("model", single, 3, [f"trainer.resume_optimizer_from={folder / 'opt'}"]),
        ]:
            with self.subTest(name):
                # The one step is skipped, so the state stays as it was read.
                out = train(
                    f"trainer.resume_from={folder / name}",
                    f"trainer.max_steps={step + 1}",
                    "trainer.optimizer.skip_norm=1e-9",
                    *more,
                )
                self.assertEqual([row[0] for row in losses(out)], [step + 1])
                state = load_file(out / "checkpoints/latest/state.safetensors")
                for key, value in parameters.items():
                    for part in ("exp_avg", "exp_avg_sq", "step"):
                        ours = state[f"{part}/{key.replace('head', 'embedding')}"]
                        self.assertTrue(
                            torch.equal(ours.float(), optimizer.state[value][part]),
                            f"{part}/{key}",
                        )


if __name__ == "__main__":
    unittest.main()
