library_sources += search/align.c search/align.h
library_sources += search/assemble.c search/assemble.h
library_sources += search/corpus.c search/corpus.h
library_sources += search/database.c
library_sources += search/device.c search/device.h
library_sources += search/duplicates.c search/duplicates.h
library_sources += search/engine.h
library_sources += search/entry.c search/entry.h
library_sources += search/floors.c search/floors.h
library_sources += search/files.h
library_sources += search/filters.c search/filters.h
library_sources += search/hits.c search/hits.h
library_sources += search/intake.c search/intake.h
library_sources += search/jobs.c
library_sources += search/narrow.c search/narrow.h
library_sources += search/options.c search/options.h
library_sources += search/outlet.c search/outlet.h
library_sources += search/query.c search/query.h
library_sources += search/rank.c
library_sources += search/reader.c
library_sources += search/rounds.c search/rounds.h
library_sources += search/scan.c search/scan.h
library_sources += search/scorer.c search/scorer.h
library_sources += search/search.c
library_sources += search/searcher.c search/searcher.h
library_sources += search/seeds.c search/seeds.h
library_sources += search/selection.c search/selection.h
library_sources += search/settings.c search/settings.h
library_sources += search/shortcuts.c search/shortcuts.h
library_sources += search/sift.c search/sift.h
library_sources += search/subjects.c search/subjects.h
library_sources += search/swsearch.h
library_sources += search/tracer.c search/tracer.h
library_sources += search/view.c search/view.h

# current:revision:age. Raise current and age with each release that adds to swsearch.h.
lib_LTLIBRARIES = libswsearch.la
libswsearch_la_SOURCES =
libswsearch_la_LIBADD = libsw.la
libswsearch_la_LIBTOOLFLAGS =
libswsearch_la_LDFLAGS = -version-info 1:0:0 -no-undefined

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = search/swsearch.pc

# The installed header stands alone.
nodist_include_HEADERS = include/swsearch.h
CLEANFILES += include/swsearch.h
include/swsearch.h: search/swsearch.h format/base/public.h
	$(AM_V_GEN)$(MKDIR_P) include && \
	sed -e '/^#include "format/ { r $(srcdir)/format/base/public.h' -e 'd; }' \
		$(srcdir)/search/swsearch.h >$@
