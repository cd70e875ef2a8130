libsw_a_SOURCES += kernels/aligner.h kernels/isa.h kernels/profile.h
