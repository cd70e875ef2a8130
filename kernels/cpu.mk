libsw_a_SOURCES += \
	kernels/aligner.c kernels/aligner.h \
	kernels/isa.c kernels/isa.h \
	kernels/profile.h \
	kernels/reference.c kernels/reference.h \
	search/cpu/engine.c
