#include "format/base/output.h"
