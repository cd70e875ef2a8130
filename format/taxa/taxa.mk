library_sources += format/taxa/clades.c format/taxa/clades.h
library_sources += format/taxa/dump.c
library_sources += format/taxa/labels.c format/taxa/labels.h
library_sources += format/taxa/map.c format/taxa/map.h
library_sources += format/taxa/map_rows.c format/taxa/map_rows.h
library_sources += format/taxa/numbers.c
library_sources += format/taxa/table.c format/taxa/table.h
library_sources += format/taxa/tree.c format/taxa/tree.h
