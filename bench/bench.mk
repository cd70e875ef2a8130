# The benchmark, and the program that makes its database.
noinst_PROGRAMS += grow_db
grow_db_SOURCES = bench/grow_db.c

TESTS += tests/cli/test_benchmark.py
EXTRA_DIST += bench/benchmark.py bench/chart.py bench/inputs.py bench/peers.py bench/results.py \
	bench/timing.py bench/workloads.py tests/cli/test_benchmark.py
