#include "kernels/workspace.h"
