if CUDA
library_sources += search/gpu/bundles.c search/gpu/bundles.h
library_sources += search/gpu/card.c search/gpu/card.h
library_sources += search/gpu/collect.c search/gpu/collect.h
library_sources += search/gpu/driver.c search/gpu/driver.h
library_sources += search/gpu/engine.c
library_sources += search/gpu/flight.c search/gpu/flight.h
library_sources += search/gpu/layout.c search/gpu/layout.h
library_sources += search/gpu/module.c search/gpu/module.h
library_sources += search/gpu/slabs.c search/gpu/slabs.h
library_sources += search/gpu/store.c search/gpu/store.h
library_sources += search/gpu/tapes.c search/gpu/tapes.h
library_sources += search/gpu/worker.c search/gpu/worker.h
else
library_sources += search/gpu/without_cuda.c
endif
