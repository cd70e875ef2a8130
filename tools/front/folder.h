/* Where the front ends are installed, for sw-search --front-ends. */
#pragma once

#include "format/base/status.h"

/* Print the absolute path of the front ends that belong to the running program. */
SW_MUST_USE sw_status sw_print_front_end_folder(sw_error *err);
