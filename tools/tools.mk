# What the three programs share.
noinst_LIBRARIES += libtools.a
libtools_a_SOURCES = \
	tools/console.c tools/console.h \
	tools/option_values.c tools/options.c tools/options.h \
	tools/program.c tools/program.h
TOOL_LIBS = libtools.a libsw.a
libsw_a_SOURCES += base/text.c base/text.h
