AC_PREREQ([2.69])
AC_INIT([swsearch], [2.0.0])
AC_CONFIG_SRCDIR([format/base/status.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([pic-only])
AC_PROG_AWK
AC_C_BIGENDIAN([AC_MSG_ERROR([only little-endian machines are supported])], [:])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

SW_REQUIRE_LIBRARY([zstd], [zstd.h], [ZSTD_compress2], [libzstd-dev])
SW_REQUIRE_LIBRARY([xxhash], [xxhash.h], [XXH3_64bits_withSeed], [libxxhash-dev])
SW_REQUIRE_STABLE_XXH3
SW_REQUIRE_LIBRARY([z], [zlib.h], [inflateReset], [zlib1g-dev])
AC_SEARCH_LIBS([erfc], [m])
AC_SEARCH_LIBS([dlopen], [dl])

SW_CUDA
SW_TEST_PYTHON

AC_CONFIG_FILES([Makefile search/swsearch.pc])
AC_OUTPUT
