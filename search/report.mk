# Shards and the report formats.
libsw_a_SOURCES += search/parts.h search/report/report.h
