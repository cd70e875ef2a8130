# The database: its interfaces here, and what knows the bytes of the file in swdb/.
libsw_a_SOURCES += \
	format/batch.h format/db.h format/db_build.h format/db_diff.h format/db_verify.h \
	format/id_list.c format/id_list.h \
	format/identify.c format/identify.h \
	format/swdb/build.c \
	format/swdb/cursor.c \
	format/swdb/diff.c \
	format/swdb/draft.c format/swdb/draft.h \
	format/swdb/inputs.c \
	format/swdb/layout.c format/swdb/layout.h \
	format/swdb/open.c \
	format/swdb/packer.c format/swdb/packer.h \
	format/swdb/read_batch.c \
	format/swdb/read_block.c \
	format/swdb/read_header.c \
	format/swdb/reader.h \
	format/swdb/verify.c \
	format/swdb/write.c \
	format/swdb/write_batches.c \
	format/swdb/write_ids.c
dist_man_MANS += man/swdb.5

db_tests = tests/unit/db tests/unit/db_damage tests/unit/db_faults tests/unit/replace \
	tests/unit/sorter
check_PROGRAMS += $(db_tests)
TESTS += $(db_tests) tests/cli/test_format.py
tests_unit_replace_LDFLAGS = -Wl,--wrap=openat64
tests_unit_db_faults_LDFLAGS = $(wrap_faulty_calls)
wrap_faulty_calls = -Wl,--wrap=reallocarray,--wrap=write \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=strdup \
	-Wl,--wrap=strndup,--wrap=vasprintf,--wrap=mmap64,--wrap=mremap,--wrap=pthread_create \
	-Wl,--wrap=ZSTD_createCCtx,--wrap=ZSTD_createDCtx \
	-Wl,--wrap=pread64,--wrap=pwrite64,--wrap=fsync,--wrap=linkat,--wrap=renameat
EXTRA_DIST += tests/folder.h tests/swdb_exercise.h tests/swdb_repair.h tests/swdb_sample.h \
	tests/fuzz/db.c tests/fuzz/seeds/db tests/data/version1.fasta tests/data/version1.swdb \
	tests/cli/test_format.py
