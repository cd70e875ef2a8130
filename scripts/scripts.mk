EXTRA_DIST += scripts/build-wheel
EXTRA_DIST += scripts/check-release
EXTRA_DIST += scripts/common.sh
EXTRA_DIST += scripts/demo
EXTRA_DIST += scripts/fuzz
EXTRA_DIST += scripts/lint
EXTRA_DIST += scripts/test
EXTRA_DIST += scripts/test-neon
