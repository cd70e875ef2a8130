# Each program is its main. The rest of tools/ is one library that they share.
bin_PROGRAMS += sw-mkdb sw-inspect sw-search
sw_mkdb_SOURCES = tools/sw-mkdb.c
sw_inspect_SOURCES = tools/sw-inspect.c
sw_search_SOURCES = tools/sw-search.c
