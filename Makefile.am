# One non-recursive build. Each top folder lists its files in a .mk fragment.
ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr
AR_FLAGS = cr

AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir) -include config.h
# Contraction is off because E-values must come out the same on every machine.
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off -fvisibility=hidden -Wall -Wextra -Wshadow \
	-Wconversion -Wno-sign-conversion -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 $(WERROR)

# The programs and the tests link libsw.la, which is the whole library with nothing hidden. It is
# compiled once, and makes both forms of the installed library too.
noinst_LTLIBRARIES = libsw.la
libsw_la_SOURCES = $(library_sources)
AM_LIBTOOLFLAGS = --tag=disable-static
noinst_LIBRARIES = libtools.a
libtools_a_SOURCES =
LDADD = libtools.a libsw.la

library_sources =
manual =
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
dist_man_MANS =
TESTS =
EXTRA_DIST = .clang-format .clang-tidy ruff.toml
# With their folders, so that the links between them hold.
nobase_dist_doc_DATA = CHANGELOG.md LICENSE README.md $(manual)
CLEANFILES =

include format/format.mk
include kernels/kernels.mk
include kernels/cuda/cuda.mk
include search/search.mk
include search/scan/gpu/gpu.mk
include tools/tools.mk
include tools/front/front.mk
include tests/tests.mk
# Tests start in this order, so the longest come first.
include tests/gpu/gpu.mk
include tests/unit/unit.mk
include tests/cli/cli.mk
include bench/bench.mk
include completion/completion.mk
include docs/docs.mk
include examples/examples.mk
include man/man.mk
include python/python.mk
include scripts/scripts.mk
include workflow/workflow.mk
