libsw_a_SOURCES += format/batch.h format/db.h format/db_build.h format/db_diff.h \
	format/db_verify.h format/id_list.h format/identify.h
