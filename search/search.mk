libsw_a_SOURCES += \
	search/corpus.c search/corpus.h \
	search/engine.h \
	search/feed.c search/feed.h \
	search/hits.c search/hits.h \
	search/printer.c search/printer.h \
	search/query.c search/query.h \
	search/renderer.c search/renderer.h \
	search/scanner.c search/scanner.h \
	search/scoring/builtin.c search/scoring/builtin.h \
	search/scoring/composition.c search/scoring/composition.h \
	search/scoring/matrix.c search/scoring/matrix.h \
	search/scoring/scoring.c search/scoring/scoring.h \
	search/scoring/statistics.c search/scoring/statistics.h \
	search/search.c search/search.h \
	search/shards.c search/shards.h \
	search/sink.h search/subjects.h

check_PROGRAMS += tests/unit/feed tests/unit/hits tests/unit/scoring
TESTS += tests/unit/feed tests/unit/hits tests/unit/scoring
EXTRA_DIST += bench/calibrate.py docs/scoring.md tests/fuzz/matrix.c tests/fuzz/seeds/matrix
