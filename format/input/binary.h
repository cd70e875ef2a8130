#include "format/input/decompress.h"
