libsw_a_SOURCES += search/gpu/absent.c
