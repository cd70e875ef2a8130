library_sources += search/report/a3m.c
library_sources += search/report/columns.c search/report/columns.h
library_sources += search/report/format.h
library_sources += search/report/pairwise.c
library_sources += search/report/report.c search/report/report.h
library_sources += search/report/table.c
library_sources += search/report/text.c search/report/text.h
