#!/usr/bin/env bash
# Trains under SLURM until done, however many time limits that takes:
#
#   sbatch train.sbatch quintet/setvae/train --config=shapenet data.path=chairs
#
# The run is in runs/JOB_ID, unless you give --out. Options before `train.sbatch` replace these.
#SBATCH --job-name=quintet
#SBATCH --time=04:00:00
#SBATCH --nodes=1
# Each task is a rank, and takes one of its node's GPUs.
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --signal=USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append

if [[ $# -eq 0 || ! -x "$1" ]]; then
  echo "Usage: sbatch [OPTION...] train.sbatch PATH/NAME/train [ARGUMENT...]" >&2
  exit 2
fi
srun "$1" --out="runs/$SLURM_JOB_ID" "${@:2}"
code=$?
# It has saved on the warning of the time limit. The job keeps its id, so it will resume.
if ((code == 128 + $(kill -l USR1))); then exec scontrol requeue "$SLURM_JOB_ID"; fi
exit "$code"
