libsw_a_SOURCES += \
	search/engine.h \
	search/hits.c search/hits.h \
	search/scoring/builtin.c search/scoring/builtin.h \
	search/scoring/matrix.c search/scoring/matrix.h \
	search/scoring/scoring.c search/scoring/scoring.h \
	search/scoring/statistics.c search/scoring/statistics.h \
	search/subjects.h
