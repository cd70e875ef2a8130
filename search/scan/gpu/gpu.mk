if CUDA
library_sources += search/scan/gpu/card.c search/scan/gpu/card.h
library_sources += search/scan/gpu/driver.c search/scan/gpu/driver.h
library_sources += search/scan/gpu/engine.c
library_sources += search/scan/gpu/launch.c search/scan/gpu/launch.h
library_sources += search/scan/gpu/layout.c search/scan/gpu/layout.h
library_sources += search/scan/gpu/pair_launch.c search/scan/gpu/pair_launch.h
library_sources += search/scan/gpu/pair_queue.c search/scan/gpu/pair_queue.h
library_sources += search/scan/gpu/pass.c search/scan/gpu/pass.h
library_sources += search/scan/gpu/query_segments.c search/scan/gpu/query_segments.h
library_sources += search/scan/gpu/renewal.c search/scan/gpu/renewal.h
library_sources += search/scan/gpu/scan_kernels.c search/scan/gpu/scan_kernels.h
library_sources += search/scan/gpu/store.c search/scan/gpu/store.h
else
library_sources += search/scan/gpu/without_cuda.c
endif
