libsw_a_SOURCES += \
	base/buffer.c base/buffer.h \
	base/clock.c base/clock.h \
	base/cpus.c base/cpus.h \
	base/file.c base/file.h \
	base/observer.c base/observer.h \
	base/parallel.c base/parallel.h \
	base/replace.c base/replace.h \
	base/runs.c base/runs.h \
	base/sorter.c base/sorter.h \
	base/status.c base/status.h \
	base/temporary.c base/temporary.h
