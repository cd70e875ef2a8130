if CUDA
library_sources += search/gpu/card.c search/gpu/card.h
library_sources += search/gpu/collect.c search/gpu/collect.h
library_sources += search/gpu/driver.c search/gpu/driver.h
library_sources += search/gpu/engine.c
library_sources += search/gpu/launch.c search/gpu/launch.h
library_sources += search/gpu/layout.c search/gpu/layout.h
library_sources += search/gpu/loads.c search/gpu/loads.h
library_sources += search/gpu/module.c search/gpu/module.h
library_sources += search/gpu/pass.c search/gpu/pass.h
library_sources += search/gpu/store.c search/gpu/store.h
library_sources += search/gpu/worker.c search/gpu/worker.h
else
library_sources += search/gpu/without_cuda.c
endif
