# The tests of the GPU engine. Those that need a card skip without one; the others use a substitute
# for the driver.
gpu_scripts = \
	tests/gpu/engine-on-substitute tests/cli/test_gpu_card.py tests/cli/test_gpu_substitute.py
EXTRA_DIST += $(gpu_scripts) tests/cli/gpus.py

if CUDA
TESTS += tests/unit/gpu_engine $(gpu_scripts)
check_PROGRAMS += tests/unit/gpu_engine tests/gpu/libcuda.so.1
tests_unit_gpu_engine_SOURCES = \
	tests/unit/gpu_engine.c tests/gpu/probe.c tests/gpu/probe.h tests/gpu/rows.h \
	tests/gpu/given_pairs.h tests/gpu/trial.h

tests_gpu_libcuda_so_1_SOURCES = \
	tests/gpu/cards.c tests/gpu/invariants.c tests/gpu/model.c tests/gpu/resources.c \
	tests/gpu/rows.h tests/gpu/streams.c tests/gpu/substitute.h tests/gpu/trace.c
tests_gpu_libcuda_so_1_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden
tests_gpu_libcuda_so_1_LDFLAGS = -Wc,-shared -Wl,-Bsymbolic
tests_gpu_libcuda_so_1_LDADD = libsw.la
endif
