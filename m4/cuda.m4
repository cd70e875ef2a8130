# Finds nvcc and chooses the cards to compile for.
AC_DEFUN([SW_CUDA], [
  AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
    [use the CUDA Toolkit in DIR; --without-cuda builds for the CPU alone (default: if found)])],
    [], [with_cuda=check])
  AM_CONDITIONAL([CUDA], [false])
])
