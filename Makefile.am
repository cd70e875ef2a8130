# One non-recursive build. Each folder lists its own files in a .mk fragment.
ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir) -include config.h
# Contraction is off because E-values must come out the same on every machine.
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off -Wall -Wextra -Wshadow -Wconversion \
	-Wno-sign-conversion -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 $(WERROR)

noinst_LIBRARIES = libsw.a
libsw_a_SOURCES =
nodist_libsw_a_SOURCES =
libsw_a_LIBADD =
LDADD = libsw.a

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
check_LIBRARIES =
dist_man_MANS =
TESTS =
EXTRA_DIST =
CLEANFILES =

include base/base.mk
include format/fasta.mk
include format/db.mk
include kernels/cpu.mk
include kernels/cuda.mk
include search/search.mk
include search/report.mk
include tools/tools.mk
include tools/database.mk
include tools/search.mk
include tests/tests.mk
include tests/gpu/gpu.mk
include scripts/scripts.mk
include bench/bench.mk
