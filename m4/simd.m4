# Which families of vector kernels to compile. The choice among them is made at run time.
AC_DEFUN([SW_SIMD], [
  AM_CONDITIONAL([X86], [test "$host_cpu" = x86_64])
  AM_CONDITIONAL([ARM], [test "$host_cpu" = aarch64])
])
