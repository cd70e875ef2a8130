library_sources += search/dna/codons.c search/dna/codons.h
library_sources += search/dna/stretches.c search/dna/stretches.h
