library_sources += search/cpu/engine.c
library_sources += search/cpu/giants.c search/cpu/giants.h
library_sources += search/cpu/groups.c search/cpu/groups.h
library_sources += search/cpu/turned.c search/cpu/turned.h
library_sources += search/cpu/chunks.c search/cpu/chunks.h
library_sources += search/cpu/worker.c search/cpu/worker.h
library_sources += search/cpu/legs.c search/cpu/legs.h
