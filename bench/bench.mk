# The benchmark, and the program that enlarges its database.
noinst_PROGRAMS += grow_db
grow_db_SOURCES = bench/grow_db.c

EXTRA_DIST += bench/benchmark.py
EXTRA_DIST += bench/building.py
EXTRA_DIST += bench/calibrate.py
EXTRA_DIST += bench/chart.py
EXTRA_DIST += bench/clustering.py
EXTRA_DIST += bench/dna.py
EXTRA_DIST += bench/inputs.py
EXTRA_DIST += bench/pairs.py
EXTRA_DIST += bench/peers.py
EXTRA_DIST += bench/proteomes.py
EXTRA_DIST += bench/results.py
EXTRA_DIST += bench/searches.py
EXTRA_DIST += bench/sensitivity.py
EXTRA_DIST += bench/timing.py
EXTRA_DIST += bench/workloads.py
