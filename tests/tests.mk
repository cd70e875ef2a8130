# Both kinds of test speak TAP: C programs through tests/check.h, and pytest files through
# tests/cli/conftest.py.
TEST_EXTENSIONS = .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON) -B -m pytest -q -p no:cacheprovider --tap
AM_TESTS_ENVIRONMENT = export SW_BUILD='$(abs_builddir)' SW_SOURCE='$(abs_srcdir)';

# For programs that make one call after another fail, through tests/faults.h.
wrap_faulty_calls = -Wl,--wrap=reallocarray,--wrap=write \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=strdup \
	-Wl,--wrap=strndup,--wrap=vasprintf,--wrap=mmap64,--wrap=mremap,--wrap=pthread_create \
	-Wl,--wrap=ZSTD_createCCtx,--wrap=ZSTD_createDCtx \
	-Wl,--wrap=pread64,--wrap=pwrite64,--wrap=fsync,--wrap=linkat,--wrap=renameat

EXTRA_DIST += tests/data tests/fuzz tests/slurm
EXTRA_DIST += tests/check.h
EXTRA_DIST += tests/faults.h
EXTRA_DIST += tests/folder.h
EXTRA_DIST += tests/random.h
EXTRA_DIST += tests/swdb_exercise.h
EXTRA_DIST += tests/swdb_repair.h
EXTRA_DIST += tests/swdb_sample.h
