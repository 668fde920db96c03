#!/usr/bin/env bash
# Runs the example job under stand-ins for srun and scontrol.
set -euo pipefail
job=$PWD/tools/examples/train.sbatch
train=$PWD/lib/testing/toy/train
cd "$TEST_TMPDIR"
mkdir bin
cat >bin/srun <<'END'
#!/bin/bash
"$@" &
if [[ ! -e requeued ]]; then
  until [[ -s runs/7/metrics.jsonl ]] || ! kill -0 $!; do sleep 0.05; done
  kill -USR1 $!
fi
wait $!
END
printf '#!/bin/sh\necho "$@" >>requeued\n' >bin/scontrol
chmod +x bin/*
export PATH=$PWD/bin:$PATH SLURM_JOB_ID=7
command=("$job" "$train" trainer.steps=1000000 trainer.threads=1 trainer.log_every_steps=1)

"${command[@]}"
[[ "$(<requeued)" == "requeue 7" ]]
saved=$(readlink runs/7/checkpoints/latest | tr -dc 0-9)
"${command[@]}" "trainer.max_steps=$((10#$saved + 1))" >log 2>&1
grep "Resuming from step $((10#$saved))" log

# Neither a finished job nor a failed one returns to the queue.
code=0
"${command[@]}" trainer.stepz=1 || code=$?
[[ "$code" == 2 && "$(<requeued)" == "requeue 7" ]]
