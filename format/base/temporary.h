#include "format/base/file.h"
