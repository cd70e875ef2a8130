library_sources += search/scoring/builtin.c search/scoring/builtin.h
library_sources += search/scoring/composition.c search/scoring/composition.h
library_sources += search/scoring/matrix.c search/scoring/matrix.h
library_sources += search/scoring/nucleotide.c search/scoring/nucleotide.h
library_sources += search/scoring/scoring.c search/scoring/scoring.h
library_sources += search/scoring/statistics.c search/scoring/statistics.h
