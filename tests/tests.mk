# Both kinds of test speak TAP: C programs through tests/check.h, and pytest files through
# tests/cli/conftest.py.
TEST_EXTENSIONS = .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON) -B -m pytest -q -p no:cacheprovider --tap
AM_TESTS_ENVIRONMENT = export SW_BUILD='$(abs_builddir)' SW_SOURCE='$(abs_srcdir)';

EXTRA_DIST += tests/check.h tests/random.h tests/cli/conftest.py tests/cli/support.py
EXTRA_DIST += examples/README.md examples/proteins.fasta examples/queries.fasta
