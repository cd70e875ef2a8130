bin_PROGRAMS += sw-search
sw_search_SOURCES = \
	tools/sw-search.c tools/search/options.c \
	tools/search/output.c tools/search/output.h \
	tools/search/settings.c tools/search/settings.h \
	tools/search/stats.c tools/search/stats.h
sw_search_LDADD = $(TOOL_LIBS)
dist_man_MANS += man/sw-search.1

check_PROGRAMS += tests/cli/failing-search
tests_cli_failing_search_SOURCES = $(sw_search_SOURCES) tests/cli/fail_one_call.c tests/faults.h
tests_cli_failing_search_LDADD = $(TOOL_LIBS)
tests_cli_failing_search_LDFLAGS = $(wrap_faulty_calls)

SEARCH_CLI_TESTS = \
	tests/cli/test_search_faults.py tests/cli/test_search_options.py \
	tests/cli/test_search_pipeline.py tests/cli/test_search_scores.py
TESTS += $(SEARCH_CLI_TESTS)
EXTRA_DIST += $(SEARCH_CLI_TESTS) tests/cli/searching.py
