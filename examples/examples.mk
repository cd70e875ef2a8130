EXTRA_DIST += examples/README.md
EXTRA_DIST += examples/proteins.fasta
EXTRA_DIST += examples/queries.fasta
EXTRA_DIST += examples/rbh/compare.py
EXTRA_DIST += examples/rbh/job.sh
EXTRA_DIST += examples/refresh.sh
EXTRA_DIST += examples/library/search.c
