#include "format/base/buffer.h"
