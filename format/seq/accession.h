#include "format/seq/record.h"
