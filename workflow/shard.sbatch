#!/bin/bash
#SBATCH --job-name=sw-shard
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=4000
#SBATCH --time=240
#SBATCH --requeue
#
# usage: sbatch --array=1-N shard.sbatch N FOLDER SW-SEARCH-OPTION...
#
# Each task writes FOLDER/I.part. N is given apart from the array, so that --array=3 repeats just
# the third shard. docs/shards.md shows the merge.
set -euo pipefail

shards=$1 folder=$2
shift 2
mkdir -p "$folder"
exec sw-search --verbose "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
    -o "$folder/$SLURM_ARRAY_TASK_ID.part"
