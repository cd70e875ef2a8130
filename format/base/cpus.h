#include "format/base/pool.h"
