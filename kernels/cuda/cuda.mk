cuda_sources = \
	kernels/cuda/kernels.cu kernels/cuda/abi.h kernels/cuda/arrange.cuh kernels/cuda/odds.cuh \
	kernels/cuda/recurrences.cuh kernels/cuda/rescore.cuh kernels/cuda/scan.cuh
cuda_sources += kernels/cuda/trace.h kernels/cuda/trace_abi.h kernels/cuda/warp.h
EXTRA_DIST += $(cuda_sources)

if CUDA
AM_CPPFLAGS += $(CUDA_CPPFLAGS)
library_sources += kernels/cuda/image.c

# Uncompressed, the driver loads the code for its card without unpacking anything.
kernels/cuda/kernels.fatbin: $(cuda_sources) kernels/path.h
	$(AM_V_GEN)$(MKDIR_P) kernels/cuda && \
	$(NVCC) -fatbin -O3 -std=c++17 --threads 0 -Xfatbin -compress=false -I$(srcdir) \
		$(if $(WERROR),-Werror all-warnings) $(CUDA_GENCODE) $(NVCCFLAGS) \
		-o $@ $(srcdir)/kernels/cuda/kernels.cu
kernels/cuda/image.lo: kernels/cuda/kernels.fatbin
CLEANFILES += kernels/cuda/kernels.fatbin
endif
