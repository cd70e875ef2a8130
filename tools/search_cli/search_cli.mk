bin_PROGRAMS += sw-search
sw_search_SOURCES = \
	tools/search_cli/main.c tools/search_cli/options.c \
	tools/search_cli/output.c tools/search_cli/output.h \
	tools/search_cli/settings.c tools/search_cli/settings.h \
	tools/search_cli/stats.c tools/search_cli/stats.h
sw_search_LDADD = $(TOOL_LIBS)
dist_man_MANS += man/sw-search.1

SEARCH_CLI_TESTS = \
	tests/cli/test_search_options.py tests/cli/test_search_pipeline.py \
	tests/cli/test_search_scores.py
TESTS += $(SEARCH_CLI_TESTS)
EXTRA_DIST += $(SEARCH_CLI_TESTS) tests/cli/searching.py
