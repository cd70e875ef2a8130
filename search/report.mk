# Shards and the report formats.
libsw_a_SOURCES += \
	search/part_layout.h \
	search/part_reader.c search/part_reader.h \
	search/part_writer.c \
	search/parts.c search/parts.h \
	search/report/a3m.c \
	search/report/columns.c search/report/columns.h \
	search/report/format.h \
	search/report/pairwise.c \
	search/report/report.c search/report/report.h \
	search/report/table.c \
	search/report/text.c search/report/text.h \
	search/report/walk.h

check_PROGRAMS += tests/unit/parts tests/unit/report
TESTS += tests/unit/parts tests/unit/report
