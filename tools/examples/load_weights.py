"""Loads a trained model's weights into PyTorch. Usage: python load_weights.py RUN_FOLDER"""

import sys
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file

checkpoints = Path(sys.argv[1]) / "checkpoints"
# A run without validation has no best.
file = checkpoints / ("best" if (checkpoints / "best").exists() else "latest") / "model.safetensors"

# The names and shapes are the original's, so its model takes them: model.load_state_dict(weights)
weights = load_file(file)
for name, tensor in weights.items():
    print(name, list(tensor.shape))

with safe_open(file, "pt") as opened:
    about = opened.metadata()  # Also has "config", and "asset/..." for statistics, classes or a vocabulary.
print(f"{about['experiment']} at step {about['step']}: {sum(t.numel() for t in weights.values()):,} values")
