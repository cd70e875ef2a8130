#include "search/score/matrix.h"
