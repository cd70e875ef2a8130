#include "format/seq/translation.h"
