#include "format/base/status.h"
