#include "format/base/sorter.h"
