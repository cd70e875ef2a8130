aligner_sources = \
	kernels/aligner.c kernels/aligner.h \
	kernels/isa.c kernels/isa.h \
	kernels/kernel_set.h \
	kernels/lanes.c kernels/lanes.h \
	kernels/profile.h \
	kernels/reference.c kernels/reference.h \
	kernels/scratch.c kernels/scratch.h \
	kernels/stripes.c kernels/stripes.h \
	kernels/traceback.c kernels/traceback.h \
	kernels/simd/layer.h kernels/simd/scan_lanes.h kernels/simd/sweep_pair.h kernels/simd/x86.h \
	kernels/simd/avx2.c kernels/simd/avx512bw.c kernels/simd/neon.c kernels/simd/scalar.c \
	kernels/simd/sse41.c

libsw_a_SOURCES += \
	$(aligner_sources) \
	search/cpu/engine.c \
	search/cpu/giants.c search/cpu/giants.h \
	search/cpu/window.c search/cpu/window.h \
	search/cpu/worker.c search/cpu/worker.h

check_PROGRAMS += tests/unit/cpu_engine tests/unit/cpus tests/unit/kernels
TESTS += tests/unit/cpu_engine tests/unit/cpus tests/unit/kernels
EXTRA_DIST += docs/cpu.md scripts/test-neon tests/unit/pairs.h tests/unit/world.h
