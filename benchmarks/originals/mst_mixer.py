"""Times whole training steps of the original MST-MIXER (github.com/adnenabdessaied/MST-MIXER) on random data.

It needs PyTorch, NumPy and tqdm. The original carries its own copy of every BART layer, and takes only a base class,
GELU and output containers from an old `transformers`. Its released configs call nothing in `torch_geometric` or
`torch_sparse`. Small stand-ins replace those three imports, so all timed arithmetic is the original's: float32,
dropout on, its own optimizer groups and schedule. Weights are random.

paper: the released BART-large config (511 M parameters, 8.2 GB with AdamW), one GPU's batch of 16,
       36 rows per feature stream (the recipe's cap), text padded to 168 tokens, answers to 24.
small: the same 12 + 12 layers, mixers, vocabulary and feature widths, with d_model 256, 4 heads, FFN 1024, batch 4.
Text lengths within a batch run evenly from 63 to 168 and answers from 6 to 24, close to real AVSD batches of 16.

`--task infer` times the original's own beam search instead, over the same batch: one question at a time, as it must.
"""

import argparse
import importlib
import json
import resource
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import torch
from torch import nn

VOCAB, PLACE_HOLDER = 50272, 50265  # <s0> to <s5> follow <place_holder>
BOS, PAD, EOS = 0, 1, 2
STREAMS = {"i3d_rgb": 2048, "i3d_flow": 2048, "sam": 512, "vggish": 128}
SIZES = {
    "paper": {"batch": 16, "frames": 36, "text": 168, "answer": 24, "d_model": 1024, "heads": 16, "ffn": 4096},
    "small": {"batch": 4, "frames": 36, "text": 168, "answer": 24, "d_model": 256, "heads": 4, "ffn": 1024},
}
QUESTION = 7  # <s5>, five words, </s>: a typical batch's shortest question, which sets the node count
WARMUP_STEPS = {"train": 2, "infer": 1}
TIMED_STEPS = {"train": 7, "infer": 2}


class Output(dict[str, Any]):
    """Stands in for transformers' ModelOutput: fields by name, attribute or position."""

    def __init__(self, **fields: object) -> None:
        super().__init__(fields)
        self.__dict__.update(fields)

    def __getitem__(self, key: str | int) -> object:
        return super().__getitem__(key) if isinstance(key, str) else list(self.values())[key]


class Pretrained(nn.Module):  # type: ignore[misc]
    """Stands in for transformers' BartPretrainedModel: holds the config and applies BART's initialisation."""

    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        self.config = config

    def post_init(self) -> None:
        if not hasattr(self, "lm_head"):
            return
        self.lm_head.weight = self.model.shared.weight
        for module in self.modules():
            if isinstance(module, (nn.Linear, nn.Embedding)):
                nn.init.normal_(module.weight, std=self.config.init_std)
                if getattr(module, "bias", None) is not None:
                    nn.init.zeros_(module.bias)


def install_stand_ins() -> None:
    outputs = ["BaseModelOutput", "BaseModelOutputWithPastAndCrossAttentions", "Seq2SeqLMOutput", "Seq2SeqModelOutput"]
    contents: dict[str, dict[str, Any]] = {
        "transformers": {"BartPretrainedModel": Pretrained, "BartTokenizer": None},
        "transformers.activations": {"ACT2FN": {"gelu": nn.functional.gelu}},
        "transformers.modeling_outputs": dict.fromkeys([*outputs, "Seq2SeqSequenceClassifierOutput"], Output),
        "transformers.modeling_utils": {"PreTrainedModel": Pretrained},
        "transformers.models.bart.configuration_bart": {"BartConfig": SimpleNamespace},
        "transformers.utils": {"ModelOutput": Output, "logging": SimpleNamespace(get_logger=lambda name: None)},
        "torch_geometric.nn.dense": dict.fromkeys(["DenseGATConv", "DenseGCNConv", "DenseSAGEConv"]),
        "torch_sparse": {},
        # The runner imports these, and its beam search calls none.
        "glog": {},
        "pyhocon": {},
        "runners.runner": {"Runner": object},
    }
    for name, members in contents.items():
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(members)


def build_model(checkout: Path, shape: dict[str, int]) -> nn.Module:
    config = json.loads((checkout / "config/avsd_bart_large.json").read_text())
    config |= {"vocab_size": VOCAB, "d_model": shape["d_model"]}
    config |= {"output_attentions": False, "output_hidden_states": False, "use_return_dict": True}
    for side in ("encoder", "decoder"):
        config |= {f"{side}_attention_heads": shape["heads"], f"{side}_ffn_dim": shape["ffn"]}
    return importlib.import_module("models.avsd_bart").AVSDBart(SimpleNamespace(**config))


def random_batch(shape: dict[str, int], device: torch.device) -> dict[str, Any]:
    """The keyword arguments of the original's forward, laid out as its collate function does."""
    batch, frames, text, answer = (shape[key] for key in ("batch", "frames", "text", "answer"))
    video = 4 * (frames + 1)
    lengths = torch.linspace(text, text * 3 // 8, batch).long().tolist()
    ids = torch.randint(4, PLACE_HOLDER - 1, (batch, text))
    labels = torch.randint(4, PLACE_HOLDER - 1, (batch, answer))
    replies = torch.linspace(answer, answer // 4, batch).long().tolist()
    for row, (length, reply) in enumerate(zip(lengths, replies, strict=True)):
        ids[row, [0, 1, length - QUESTION, length - 1]] = torch.tensor([BOS, PLACE_HOLDER + 5, PLACE_HOLDER + 6, EOS])
        ids[row, length:] = PAD
        labels[row, reply - 1], labels[row, reply:] = EOS, -100
    starts = list(range(0, video, frames + 1))
    slots = torch.full((batch, video), PLACE_HOLDER)
    slots[:, starts] = PLACE_HOLDER + torch.tensor([2, 1, 3, 4])
    mask = torch.cat([torch.ones(batch, video, dtype=torch.bool), ids != PAD], dim=1)
    tensors = {"input_ids": ids, "video_place_holder_ids": slots, "labels": labels, "attention_mask": mask}
    tensors |= {name: torch.rand(batch, frames, width) for name, width in STREAMS.items()}
    questions = [video + length - QUESTION for length in lengths]
    names = ("i3d_rgb", "i3d_flow", "sam", "audio")
    return {
        **{name: tensor.to(device) for name, tensor in tensors.items()},
        **{f"{name}_interval": [start, start + frames + 1] for name, start in zip(names, starts, strict=True)},
        "history_intervals": [[video, question] for question in questions],
        "question_intervals": [[question, question + QUESTION] for question in questions],
        "vis_state_vector_idx": starts,
        "history_state_vector_idx": [video + 1] * batch,
        "question_state_vector_idx": questions,
    }


def make_step(model: nn.Module, batch: dict[str, Any], compiled: bool) -> Callable[[], float]:
    recipe = {
        "learning_rate_bart": 1e-5,
        "learning_rate_other": 1e-4,
        "min_lr": 0,
        "warmup_steps": 720,
        "train_steps": 7200,
    }
    optimizer, scheduler = importlib.import_module("optim_utils").init_optim(model, recipe)
    forward = torch.compile(model) if compiled else model

    def step() -> float:
        out = forward(**batch, output_attentions=True, return_dict=True)
        loss = out["gen_loss"] + 100 * out["elbo_loss_global"] + 100 * out["elbo_loss_local"]
        del out
        loss.backward()
        nn.utils.clip_grad_value_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        scheduler.step()
        return float(loss.item())  # Also waits for the device.

    return step


def make_search(model: nn.Module, batch: dict[str, Any], compiled: bool) -> Callable[[], float]:
    if batch["input_ids"].is_cpu:
        torch.Tensor.cuda = lambda tensor: tensor
    search = importlib.import_module("runners.runner_avsd").AVSDRunner.beam_search_generation
    options = {"beam_depth": 5, "max_generation_length": 20, "min_generation_length": 1, "length_penalty": 0.3}
    runner = SimpleNamespace(model=torch.compile(model) if compiled else model, config=options | {"dstc": 7})
    ids = {"<s>": BOS, "</s>": EOS, "<s4>": PLACE_HOLDER + 5, "<s5>": PLACE_HOLDER + 6}
    tokenizer = SimpleNamespace(
        eos_token_id=EOS,
        unk_token_id=3,
        convert_tokens_to_ids=lambda names: ids[names] if isinstance(names, str) else [ids[name] for name in names],
    )
    layout = [batch[f"{name}_interval"] for name in ("i3d_rgb", "i3d_flow", "sam", "audio")]
    layout += [batch["vis_state_vector_idx"], batch["video_place_holder_ids"][:1], tokenizer]

    def step() -> float:
        tokens = 0
        for row, padded in enumerate(batch["input_ids"].tolist()):
            text = [token for token in padded if token != PAD]
            caption, question = text[2 : -QUESTION - 2], text[1 - QUESTION : -1]
            with torch.no_grad():
                tokens += len(search(runner, [caption], [question], *(batch[name][row] for name in STREAMS), *layout))
        return tokens

    return step


def print_profile(step: Callable[[], float], device: torch.device) -> None:
    activities = [torch.profiler.ProfilerActivity.CPU]
    if device.type == "cuda":
        activities.append(torch.profiler.ProfilerActivity.CUDA)
    with torch.profiler.profile(activities=activities) as profile:
        step()
    print(profile.key_averages().table(sort_by=f"self_{device.type}_time_total", row_limit=25))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--checkout", type=Path, required=True)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--size", choices=list(SIZES), default="small")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--recipe", choices=["avsd_dstc7"], default="avsd_dstc7")
    parser.add_argument("--task", choices=list(TIMED_STEPS), default="train")
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--profile", action="store_true")
    args = parser.parse_args()
    if not (args.checkout / "models/avsd_bart.py").is_file():
        parser.error(f"{args.checkout} is not a checkout of MST-MIXER")
    if args.steps is not None and args.steps < 1:
        parser.error("--steps must be at least 1")

    sys.dont_write_bytecode = True
    sys.path.insert(0, str(args.checkout))
    install_stand_ins()
    torch.set_num_threads(args.threads)
    torch.manual_seed(54)
    device, shape = torch.device(args.device), SIZES[args.size]
    model = build_model(args.checkout, shape).to(device).train(args.task == "train")
    step = (make_step if args.task == "train" else make_search)(model, random_batch(shape, device), args.compile)

    times = []
    for _ in range(WARMUP_STEPS[args.task] + (args.steps or TIMED_STEPS[args.task])):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    result = {
        "system": "mst_mixer",
        "size": args.size,
        "device": args.device,
        "shapes": shape | {"parameters": sum(p.numel() for p in model.parameters())},
        "median_step_ms": round(1000 * statistics.median(times[WARMUP_STEPS[args.task] :]), 2),
        "peak_rss_mb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024),
    }
    if args.profile:
        print_profile(step, device)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
