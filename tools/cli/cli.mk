libtools_a_SOURCES += tools/cli/console.c tools/cli/console.h
libtools_a_SOURCES += tools/cli/files.c tools/cli/files.h
libtools_a_SOURCES += tools/cli/option_values.c
libtools_a_SOURCES += tools/cli/options.c tools/cli/options.h
libtools_a_SOURCES += tools/cli/program.c tools/cli/program.h
