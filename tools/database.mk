# The programs that build and inspect databases.
bin_PROGRAMS += sw-mkdb sw-inspect
sw_mkdb_SOURCES = tools/sw-mkdb.c
sw_mkdb_LDADD = $(TOOL_LIBS)
sw_inspect_SOURCES = tools/sw-inspect.c \
	tools/inspect/records.c tools/inspect/summary.c tools/inspect/views.h
sw_inspect_LDADD = $(TOOL_LIBS)
dist_man_MANS += man/sw-mkdb.1 man/sw-inspect.1

database_tests = tests/cli/test_input_faults.py tests/cli/test_input_forms.py \
	tests/cli/test_inspect.py tests/cli/test_refresh.py
TESTS += $(database_tests)
EXTRA_DIST += $(database_tests) tests/cli/forms.py docs/input.md docs/refresh.md examples/refresh.sh
