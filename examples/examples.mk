manual += examples/README.md
manual += examples/proteins.fasta
manual += examples/queries.fasta
EXTRA_DIST += examples/rbh/compare.py
EXTRA_DIST += examples/rbh/job.sh
manual += examples/refresh.sh
manual += examples/library/search.c

pkgdata_SCRIPTS = examples/refresh.sh
