# Each program is its main. The rest of tools/ is one library that they share.
bin_PROGRAMS += sw-mkdb sw-inspect sw-search sw-cluster
sw_mkdb_SOURCES = tools/sw-mkdb.c
sw_inspect_SOURCES = tools/sw-inspect.c
sw_search_SOURCES = tools/sw-search.c
sw_cluster_SOURCES = tools/sw-cluster.c

libtools_a_SOURCES += tools/cli/cli.h
libtools_a_SOURCES += tools/cli/console.c
libtools_a_SOURCES += tools/cli/files.c
libtools_a_SOURCES += tools/cli/options.c
libtools_a_SOURCES += tools/cli/program.c
libtools_a_SOURCES += tools/cli/strings.c
libtools_a_SOURCES += tools/inspect/views.c tools/inspect/views.h
libtools_a_SOURCES += tools/search/command.c tools/search/command.h
