#include "kernels/segmenter.h"
