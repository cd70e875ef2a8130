/* The columns that show a subject's taxa. */
#ifndef SW_SEARCH_REPORT_TAXA_H
#define SW_SEARCH_REPORT_TAXA_H

#include "search/report/columns.h"

void sw_put_staxid(sw_text *text, const sw_row *row);
void sw_put_staxids(sw_text *text, const sw_row *row);
void sw_put_ssciname(sw_text *text, const sw_row *row);
void sw_put_sscinames(sw_text *text, const sw_row *row);
void sw_put_scomname(sw_text *text, const sw_row *row);
void sw_put_scomnames(sw_text *text, const sw_row *row);
void sw_put_sblastname(sw_text *text, const sw_row *row);
void sw_put_sblastnames(sw_text *text, const sw_row *row);
void sw_put_sskingdom(sw_text *text, const sw_row *row);
void sw_put_sskingdoms(sw_text *text, const sw_row *row);
void sw_put_skingdoms(sw_text *text, const sw_row *row);
void sw_put_sphylums(sw_text *text, const sw_row *row);
void sw_put_slineages(sw_text *text, const sw_row *row);
/* The rank is that of the column's name. */
void sw_put_rank(sw_text *text, const sw_row *row);

#endif
