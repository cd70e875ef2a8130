# The Slurm profile for Snakemake 7: snakemake --profile workflow/slurm
# Later versions read config.v8+.yaml instead.
# Add your site's --partition and --account to the sbatch line.
#
# With --wait, a job that is killed or loses its node fails here too and is tried again, and Slurm
# needs no accounting database.
cluster-sync: >-
  sbatch --wait --quiet --job-name=sw-{rule} --output=slurm-%x-%j.out
  --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.minutes}
  --gres=gpu:{resources.gpus}
default-resources:
  - gpus=0
  - mem_mb=4000
  - minutes=240
set-resources:
  - shard:gpus=1
jobs: 64
retries: 2
latency-wait: 60
rerun-incomplete: true
