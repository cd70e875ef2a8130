/* What the rest of the reader and the builder need of format/taxa/taxonomy.h's inside. */
#ifndef SW_FORMAT_SWDB_READ_TREE_H
#define SW_FORMAT_SWDB_READ_TREE_H

#include "format/swdb/reader.h"
#include "format/taxa/taxonomy.h"

/* Set db->taxonomy, if there is the section. Nothing is read yet. */
SW_MUST_USE sw_status swdb_open_taxonomy(sw_db *db, sw_error *err);
void swdb_close_taxonomy(sw_db *db);

/* A checked page, which stays until the database is closed. */
SW_MUST_USE sw_status swdb_tree_page_at(const sw_taxonomy *taxonomy, uint64_t number,
                                        const swdb_tree_page **out, sw_error *err);

void swdb_node_texts(const swdb_tree_page *page, const swdb_node *node,
                     const char *texts[SWDB_TEXTS]);

/* Check how a page and its nodes link to others, and add their number to *nodes. */
SW_MUST_USE sw_status swdb_check_tree_page(const sw_db *db, uint64_t number, uint64_t *nodes,
                                           sw_error *err);

#endif
