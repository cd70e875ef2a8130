# The Slurm profile for Snakemake 8 and later: snakemake --profile workflow/slurm
# It needs snakemake-executor-plugin-slurm. Snakemake 7 reads config.yaml instead.
executor: slurm
default-resources:
  # slurm_partition: your site's
  # slurm_account: yours
  mem_mb: 4000
  runtime: 240
set-resources:
  shard:
    gpu: 1
# With squeue, Slurm needs no accounting database. Where it forgets jobs early, sacct is used.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
jobs: 64
retries: 2
latency-wait: 60
rerun-incomplete: true
