# SW_REQUIRE_LIBRARY(LIBRARY, HEADER, FUNCTION, DEBIAN-PACKAGE)
AC_DEFUN([SW_REQUIRE_LIBRARY], [
  sw_found=yes
  AC_CHECK_HEADER([$2], [], [sw_found=no])
  AC_SEARCH_LIBS([$3], [$1], [], [sw_found=no])
  AS_IF([test $sw_found = no],
    [AC_MSG_ERROR([lib$1 or its header $2 is missing or too old; on Debian and Ubuntu, install $4])])
])
