#include "search/subjects/segments.h"
