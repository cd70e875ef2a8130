EXTRA_DIST += LICENSE .clang-format .clang-tidy ruff.toml \
	scripts/common.sh scripts/demo scripts/lint scripts/test
