libtools_a_SOURCES += tools/search/command.h
libtools_a_SOURCES += tools/search/extras.c tools/search/extras.h
libtools_a_SOURCES += tools/search/options.c
libtools_a_SOURCES += tools/search/run.c
libtools_a_SOURCES += tools/search/settings.c tools/search/settings.h
libtools_a_SOURCES += tools/search/stats.c tools/search/stats.h
