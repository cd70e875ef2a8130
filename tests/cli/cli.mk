cli_tests =
pipeline_tests =
TESTS += $(cli_tests)
EXTRA_DIST += $(cli_tests) $(pipeline_tests)

cli_tests += tests/cli/test_accessions.py
cli_tests += tests/cli/test_benchmark.py
cli_tests += tests/cli/test_cluster.py
cli_tests += tests/cli/test_defaults.py
cli_tests += tests/cli/test_culling.py
cli_tests += tests/cli/test_dna.py
cli_tests += tests/cli/test_environment.py
cli_tests += tests/cli/test_filter_limits.py
cli_tests += tests/cli/test_format.py
cli_tests += tests/cli/test_blastdb.py
cli_tests += tests/cli/test_front_blast.py
cli_tests += tests/cli/test_front_blast_options.py
cli_tests += tests/cli/test_front_diamond.py
cli_tests += tests/cli/test_front_ends.py
cli_tests += tests/cli/test_front_masks.py
cli_tests += tests/cli/test_front_profiles.py
cli_tests += tests/cli/test_index.py
cli_tests += tests/cli/test_input_faults.py
cli_tests += tests/cli/test_input_forms.py
cli_tests += tests/cli/test_inspect.py
cli_tests += tests/cli/test_layout.py
cli_tests += tests/cli/test_lca.py
cli_tests += tests/cli/test_library.py
cli_tests += tests/cli/test_lists.py
cli_tests += tests/cli/test_manuals.py
cli_tests += tests/cli/test_masks.py
cli_tests += tests/cli/test_merge_options.py
cli_tests += tests/cli/test_nucleotide_db.py
cli_tests += tests/cli/test_outputs.py
cli_tests += tests/cli/test_page.py
cli_tests += tests/cli/test_parts.py
cli_tests += tests/cli/test_profile_files.py
cli_tests += tests/cli/test_profile_inputs.py
cli_tests += tests/cli/test_profile_rounds.py
cli_tests += tests/cli/test_program_formats.py
cli_tests += tests/cli/test_query_shards.py
cli_tests += tests/cli/test_recorded.py
cli_tests += tests/cli/test_refresh.py
cli_tests += tests/cli/test_report_formats.py
cli_tests += tests/cli/test_search_faults.py
cli_tests += tests/cli/test_search_filters.py
cli_tests += tests/cli/test_search_options.py
cli_tests += tests/cli/test_search_pipeline.py
cli_tests += tests/cli/test_search_queries.py
cli_tests += tests/cli/test_search_scores.py
cli_tests += tests/cli/test_identity_filter.py
cli_tests += tests/cli/test_self_search.py
cli_tests += tests/cli/test_shortcuts.py
cli_tests += tests/cli/test_taxa.py
cli_tests += tests/cli/test_ungapped.py
cli_tests += tests/cli/test_words.py

# These need other programs, so `make check` leaves them out.
pipeline_tests += tests/cli/test_dna_blast.py
pipeline_tests += tests/cli/test_examples.py
pipeline_tests += tests/cli/test_ncbi_databases.py
pipeline_tests += tests/cli/test_ncbi_maskers.py
pipeline_tests += tests/cli/test_nightly.py
pipeline_tests += tests/cli/test_other_tools.py
pipeline_tests += tests/cli/test_page_in_browser.py
pipeline_tests += tests/cli/test_profile_tools.py
pipeline_tests += tests/cli/test_pipelines.py
pipeline_tests += tests/cli/test_sam_tools.py
pipeline_tests += tests/cli/test_workflow.py

.PHONY: check-pipelines
check-pipelines: all $(check_DATA) tests/cli/print-masks
	$(AM_TESTS_ENVIRONMENT) cd $(srcdir) && $(PY_LOG_COMPILER) $(pipeline_tests)

check_PROGRAMS += tests/cli/print-masks
tests_cli_print_masks_SOURCES = tests/cli/print_masks.c

check_PROGRAMS += tests/cli/failing-search
tests_cli_failing_search_SOURCES = $(sw_search_SOURCES) tests/cli/fail_one_call.c
tests_cli_failing_search_LDFLAGS = $(wrap_faulty_calls)

EXTRA_DIST += tests/cli/browser.py
EXTRA_DIST += tests/cli/fronts.py
EXTRA_DIST += tests/cli/blastdbs.py
EXTRA_DIST += tests/cli/profiles.py
EXTRA_DIST += tests/cli/stand_ins.py
EXTRA_DIST += tests/cli/conftest.py tests/cli/forms.py tests/cli/searching.py tests/cli/support.py
EXTRA_DIST += tests/cli/bases.py tests/cli/masking.py
