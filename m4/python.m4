# Only `make check` needs Python. Debian's packages serve /usr/bin/python3, which may not be the
# first python3 on the path.
AC_DEFUN([SW_TEST_PYTHON], [
  AC_ARG_VAR([PYTHON], [Python 3 with pytest and Biopython, for make check])
  AC_MSG_CHECKING([for a Python that can run the tests])
  for sw_python in python3 /usr/bin/python3; do
    AS_IF([test -z "$PYTHON" && $sw_python -c 'import pytest, Bio' 2>/dev/null], [PYTHON=$sw_python])
  done
  AC_MSG_RESULT([${PYTHON:-none; make check needs python3-pytest and python3-biopython}])
  : "${PYTHON:=python3}"
])
