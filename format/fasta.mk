libsw_a_SOURCES += format/alphabet.h format/fasta.h format/record.h
