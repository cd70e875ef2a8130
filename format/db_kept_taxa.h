/* Whether a new database keeps the taxa of the one that it is to replace. */
#pragma once

#include "format/base/file.h"

/* `fresh` is the complete new file, under the old one's name. Fail if an id has a taxon in the old
 * file and none in the new. Damage to the old file is no failure. */
SW_MUST_USE sw_status sw_check_taxa_are_kept(sw_file fresh, sw_error *err);
