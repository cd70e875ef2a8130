EXTRA_DIST += workflow/Snakefile
EXTRA_DIST += workflow/shard.sbatch
EXTRA_DIST += workflow/slurm/config.yaml
