# SW_REQUIRE_LIBRARY(LIBRARY, HEADER, FUNCTION, DEBIAN-PACKAGE)
AC_DEFUN([SW_REQUIRE_LIBRARY], [
  sw_found=yes
  AC_CHECK_HEADER([$2], [], [sw_found=no])
  AC_SEARCH_LIBS([$3], [$1], [], [sw_found=no])
  AS_IF([test $sw_found = no],
    [AC_MSG_ERROR([lib$1 or its header $2 is missing or too old; on Debian and Ubuntu, install $4])])
])

# xxHash 0.7 exports the same functions, but keeps them out of its header and gives other hashes.
AC_DEFUN([SW_REQUIRE_STABLE_XXH3], [
  AC_MSG_CHECKING([for xxHash 0.8 or later])
  AC_COMPILE_IFELSE(
    [AC_LANG_PROGRAM([[#include <xxhash.h>]], [[_Static_assert(XXH_VERSION_NUMBER >= 800, "");]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([libxxhash is too old; install 0.8 or later, or name its place in CPPFLAGS and LDFLAGS])])
])
