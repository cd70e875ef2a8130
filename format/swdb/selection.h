#include "format/db.h"
