# What ships beside the programs: scripts, the cluster workflow, examples and completion.
EXTRA_DIST += LICENSE .clang-format .clang-tidy ruff.toml \
	README.md docs/blast.md docs/cluster.md docs/contributing.md docs/performance.md \
	docs/search.md docs/sizing.md docs/speed.svg \
	examples/rbh/compare.py examples/rbh/job.sh \
	scripts/check-release scripts/common.sh scripts/demo scripts/lint scripts/test \
	workflow/Snakefile workflow/shard.sbatch workflow/slurm/config.yaml

# Bash loads a command's completion from a file of that name.
completiondir = $(datadir)/bash-completion/completions
completed = sw-inspect sw-mkdb sw-search
EXTRA_DIST += completion/sw-search.bash

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	for name in $(completed); do \
		$(INSTALL_DATA) $(srcdir)/completion/sw-search.bash '$(DESTDIR)$(completiondir)'/$$name || exit; \
	done

uninstall-local:
	for name in $(completed); do rm -f '$(DESTDIR)$(completiondir)'/$$name; done

promise_tests = tests/cli/test_manuals.py tests/cli/test_recorded.py tests/cli/test_report_formats.py
TESTS += $(promise_tests)
EXTRA_DIST += $(promise_tests) tests/data/recorded.fasta tests/data/recorded.txt \
	tests/cli/test_other_tools.py tests/slurm

.PHONY: check-pipelines
check-pipelines: all
	$(AM_TESTS_ENVIRONMENT) $(PY_LOG_COMPILER) $(srcdir)/tests/cli/test_other_tools.py
