# The Slurm profile: snakemake --profile workflow/slurm
# It needs snakemake-executor-plugin-slurm.
executor: slurm
default-resources:
  # slurm_partition: your site's
  # slurm_account: yours
  mem_mb: 4000
  runtime: 240
set-resources:
  shard:
    gpu: 1
# With squeue, Slurm needs no accounting database. The plugin polls up to 180 s apart, and turns to
# sacct only if Slurm forgets a finished job (MinJobAge) within three times the seconds below. With
# less than 70, a job could vanish between two polls and count as running for ever.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 70
jobs: 64
retries: 2
latency-wait: 60
rerun-incomplete: true
