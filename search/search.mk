libsw_a_SOURCES += search/engine.h search/hits.h search/subjects.h
