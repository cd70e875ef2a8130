dist_man_MANS += man/sw-cluster.1
dist_man_MANS += man/sw-front-ends.7
dist_man_MANS += man/sw-inspect.1
dist_man_MANS += man/sw-mkdb.1
dist_man_MANS += man/sw-search.1
dist_man_MANS += man/swdb.5
dist_man_MANS += man/swsearch.3
