# The CUDA kernels, and the host code that drives them.
cuda_sources = \
	kernels/cuda/kernels.cu kernels/cuda/abi.h kernels/cuda/arithmetic.cuh \
	kernels/cuda/pairs.cuh kernels/cuda/rescore.cuh kernels/cuda/scan.cuh kernels/cuda/strip.cuh \
	kernels/cuda/sweep.cuh
EXTRA_DIST += $(cuda_sources)

if CUDA
AM_CPPFLAGS += $(CUDA_CPPFLAGS)
libsw_a_SOURCES += \
	kernels/cuda/image.c kernels/cuda/image.h \
	search/gpu/bundles.c search/gpu/bundles.h \
	search/gpu/card.c search/gpu/card.h \
	search/gpu/collect.c search/gpu/collect.h \
	search/gpu/driver.c search/gpu/driver.h \
	search/gpu/engine.c \
	search/gpu/flight.c search/gpu/flight.h \
	search/gpu/layout.c search/gpu/layout.h \
	search/gpu/module.c search/gpu/module.h \
	search/gpu/slabs.c search/gpu/slabs.h \
	search/gpu/store.c search/gpu/store.h \
	search/gpu/tapes.c search/gpu/tapes.h \
	search/gpu/worker.c search/gpu/worker.h

# Uncompressed, the driver loads the code for its card without unpacking anything.
kernels/cuda/kernels.fatbin: $(cuda_sources)
	$(AM_V_GEN)$(MKDIR_P) kernels/cuda && \
	$(NVCC) -fatbin -O3 -std=c++17 --threads 0 -Xfatbin -compress=false -I$(srcdir) \
		$(if $(WERROR),-Werror all-warnings) $(CUDA_GENCODE) $(NVCCFLAGS) \
		-o $@ $(srcdir)/kernels/cuda/kernels.cu
kernels/cuda/image.$(OBJEXT): kernels/cuda/kernels.fatbin
CLEANFILES += kernels/cuda/kernels.fatbin
else
libsw_a_SOURCES += search/gpu/without_cuda.c
endif
