libsw_a_SOURCES += \
	format/alphabet.h format/fasta.h format/record.h \
	format/input/faults.c \
	format/input/foreign.c format/input/foreign.h \
	format/input/lines.c format/input/lines.h \
	format/input/reader.c format/input/reader.h \
	format/input/residues.c format/input/residues.h \
	format/input/stream.c format/input/stream.h \
	format/input/unpack.c format/input/unpack.h
EXTRA_DIST += scripts/fuzz tests/fuzz/fasta.c tests/fuzz/seeds/fasta
check_PROGRAMS += tests/unit/fasta
TESTS += tests/unit/fasta
