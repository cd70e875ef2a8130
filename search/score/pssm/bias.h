#include "search/score/pssm/pssm.h"
