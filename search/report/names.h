/* The columns that show ids and titles. A header may be several deflines, as in NCBI's nr. */
#ifndef SW_SEARCH_REPORT_NAMES_H
#define SW_SEARCH_REPORT_NAMES_H

#include "search/report/columns.h"
#include "search/report/seqid.h"

/* The whole header, with each id in `form` if it is `parsed`. */
void sw_put_description(sw_text *text, const sw_entry *entry, bool parsed, sw_seqid_form form);

/* The same without its first id. */
void sw_put_after_id(sw_text *text, const sw_entry *entry);

void sw_put_qseqid(sw_text *text, const sw_row *row);
void sw_put_qacc(sw_text *text, const sw_row *row);
void sw_put_qaccver(sw_text *text, const sw_row *row);
void sw_put_qgi(sw_text *text, const sw_row *row);
void sw_put_qtitle(sw_text *text, const sw_row *row);
void sw_put_sseqid(sw_text *text, const sw_row *row);
void sw_put_sacc(sw_text *text, const sw_row *row);
void sw_put_saccver(sw_text *text, const sw_row *row);
void sw_put_sgi(sw_text *text, const sw_row *row);
void sw_put_stitle(sw_text *text, const sw_row *row);
void sw_put_sallseqid(sw_text *text, const sw_row *row);
void sw_put_sallacc(sw_text *text, const sw_row *row);
void sw_put_sallgi(sw_text *text, const sw_row *row);
void sw_put_salltitles(sw_text *text, const sw_row *row);

#endif
