libtools_a_SOURCES += tools/inspect/records.c
libtools_a_SOURCES += tools/inspect/summary.c
libtools_a_SOURCES += tools/inspect/views.h
