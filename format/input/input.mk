library_sources += format/input/faults.c
library_sources += format/input/foreign.c format/input/foreign.h
library_sources += format/input/lines.c format/input/lines.h
library_sources += format/input/reader.c format/input/reader.h
library_sources += format/input/residues.c format/input/residues.h
library_sources += format/input/stream.c format/input/stream.h
library_sources += format/input/unpack.c format/input/unpack.h
