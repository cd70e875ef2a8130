# Only `make check` and the Python package need Python. Debian's packages serve /usr/bin/python3,
# which may not be the first python3 on the path.
AC_DEFUN([SW_TEST_PYTHON], [
  AC_ARG_VAR([PYTHON], [Python 3 with pytest and Biopython, for make check])
  AC_MSG_CHECKING([for a Python that can run the tests])
  for sw_python in python3 /usr/bin/python3; do
    AS_IF([test -z "$PYTHON" && $sw_python -c 'import pytest, Bio' 2>/dev/null], [PYTHON=$sw_python])
  done
  AC_MSG_RESULT([${PYTHON:-none; make check needs python3-pytest and python3-biopython}])
  : "${PYTHON:=python3}"
  PYTHON_INCLUDE=`"$PYTHON" -c 'import sys, sysconfig
if sys.version_info >= (3, 10) and not sysconfig.get_config_var("Py_GIL_DISABLED"):
  print(sysconfig.get_path("include"))' 2>/dev/null`
  AC_SUBST([PYTHON_INCLUDE])
  AC_MSG_CHECKING([whether make check can test the Python package])
  sw_package=yes
  test -f "$PYTHON_INCLUDE/Python.h" || sw_package="no; that needs python3-dev, 3.10 or later, with the GIL"
  AS_CASE([$CFLAGS], [*-fsanitize=*], [sw_package="no; Python lacks the sanitizer"])
  AC_MSG_RESULT([$sw_package])
  AM_CONDITIONAL([PYTHON_PACKAGE], [test "$sw_package" = yes])
])
