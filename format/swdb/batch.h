#include "format/swdb/swdb.h"
