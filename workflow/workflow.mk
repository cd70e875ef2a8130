nobase_dist_pkgdata_DATA =
nobase_dist_pkgdata_DATA += workflow/Snakefile
nobase_dist_pkgdata_DATA += workflow/settings.smk
nobase_dist_pkgdata_DATA += workflow/shard.sbatch
nobase_dist_pkgdata_DATA += workflow/slurm/config.yaml
