/* What the searches of one searcher share. */
#pragma once

#include "search/align/traceback.h"
#include "search/scan/device.h"

struct sw_searcher {
    sw_observer observer;
    sw_db_set databases;
    sw_buffer paths; /* of the databases, each ending in a NUL */
    sw_device device;
    sw_tracers tracers;
};
