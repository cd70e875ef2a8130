library_sources += search/shards/part_layout.h
library_sources += search/shards/part_reader.c search/shards/part_reader.h
library_sources += search/shards/part_writer.c
library_sources += search/shards/parts.c search/shards/parts.h
library_sources += search/shards/shards.c search/shards/shards.h
