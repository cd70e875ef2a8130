# Finds nvcc and chooses the cards to compile for. Nothing links against CUDA: the driver is opened
# at run time.
AC_DEFUN([SW_CUDA], [
  AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
    [use the CUDA Toolkit in DIR; --without-cuda builds for the CPU alone (default: if found)])],
    [], [with_cuda=check])
  AC_ARG_WITH([cuda-archs], [AS_HELP_STRING([--with-cuda-archs=LIST],
    [compile device code for these cards only, as in 90 or 80,86 (default: Turing to Blackwell)])])
  AC_ARG_VAR([NVCC], [the CUDA compiler])
  AC_ARG_VAR([NVCCFLAGS], [more flags for nvcc, such as -ccbin g++-12])
  AS_CASE([$with_cuda],
    [no], [NVCC=],
    [yes|check], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:/usr/local/cuda/bin])],
    [AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])

  sw_cuda=no
  AS_IF([test -n "$NVCC"], [SW_CUDA_TRY], [sw_cuda_fault="nvcc was not found"])
  AS_CASE([$sw_cuda:$with_cuda],
    [yes:*|no:no], [],
    [no:check], [AC_MSG_WARN([building for the CPU alone: $sw_cuda_fault])],
    [AC_MSG_ERROR([$sw_cuda_fault; install CUDA Toolkit 12 or later, or pass --without-cuda])])
  AC_SUBST([CUDA_CPPFLAGS])
  AC_SUBST([CUDA_GENCODE])
  AM_CONDITIONAL([CUDA], [test $sw_cuda = yes])
])

# Sets sw_cuda=yes and the flags, or else sw_cuda_fault.
AC_DEFUN([SW_CUDA_TRY], [
  AC_MSG_CHECKING([which cards to compile for])
  sw_known=`$NVCC --list-gpu-code 2>&AS_MESSAGE_LOG_FD | sed 's/^sm_//' | tr '\n' ' '`
  sw_archs=
  for sw_arch in `echo "${with_cuda_archs:-75 80 86 89 90 100 110 120}" | tr , ' ' | sed 's/sm_//g'`; do
    AS_CASE([$sw_arch],
      [[[1-6]?|7[0-4]]], [AC_MSG_ERROR([sm_$sw_arch is too old: the kernels need Turing (75) or later])])
    AS_CASE([" $sw_known"],
      [*" $sw_arch "*], [sw_archs="$sw_archs $sw_arch"],
      [AS_IF([test -n "$with_cuda_archs"], [AC_MSG_ERROR([$NVCC does not know sm_$sw_arch])])])
  done
  AC_MSG_RESULT([$sw_archs])
  # The PTX of the last one serves cards that came later.
  for sw_arch in $sw_archs; do
    CUDA_GENCODE="$CUDA_GENCODE -gencode=arch=compute_$sw_arch,code=sm_$sw_arch"
    sw_last=$sw_arch
  done
  CUDA_GENCODE="$CUDA_GENCODE -gencode=arch=compute_$sw_last,code=compute_$sw_last"

  AC_MSG_CHECKING([whether $NVCC compiles DPX code])
  echo '#include <cuda.h>
__global__ void k(unsigned *p) { *p = __vimax3_s16x2(*p, 1, 2); }' >conftest.cu
  AS_IF([$NVCC $NVCCFLAGS -arch=sm_$sw_last -ptx -MD -MF conftest.d -o conftest.ptx conftest.cu \
           >&AS_MESSAGE_LOG_FD 2>&1],
    [sw_cuda=yes
     sw_include=`tr ' ' '\n' <conftest.d | sed -n 's|/cuda\.h$||p' | sed 1q`
     test "$sw_include" = /usr/include || CUDA_CPPFLAGS="-isystem $sw_include"],
    [sw_cuda_fault="$NVCC is too old or cannot compile (see config.log)"])
  rm -f conftest.cu conftest.d conftest.ptx
  AC_MSG_RESULT([$sw_cuda])
])
