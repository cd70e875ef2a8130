unit_tests =
check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)

unit_tests += tests/unit/cpu_engine
unit_tests += tests/unit/cpus
unit_tests += tests/unit/db
unit_tests += tests/unit/db_damage
unit_tests += tests/unit/db_faults
unit_tests += tests/unit/dna
unit_tests += tests/unit/fasta
unit_tests += tests/unit/hits
unit_tests += tests/unit/identity_filter
unit_tests += tests/unit/kernels
unit_tests += tests/unit/outputs
unit_tests += tests/unit/packing
unit_tests += tests/unit/parts
unit_tests += tests/unit/repeats
unit_tests += tests/unit/replace
unit_tests += tests/unit/report
unit_tests += tests/unit/scoring
unit_tests += tests/unit/searcher
unit_tests += tests/unit/self_search
unit_tests += tests/unit/sorter
unit_tests += tests/unit/taxa
unit_tests += tests/unit/words

tests_unit_db_faults_LDFLAGS = $(wrap_faulty_calls)
tests_unit_replace_LDFLAGS = -Wl,--wrap=openat64,--wrap=renameat,--wrap=fsync
EXTRA_DIST += tests/unit/pairs.h tests/unit/world.h
EXTRA_DIST += tests/unit/near_worlds.h
EXTRA_DIST += tests/unit/shortcut_worlds.h
