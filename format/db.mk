libsw_a_SOURCES += format/batch.h format/db.h
