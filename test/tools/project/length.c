#include "library.h"

#include <math.h>

double length(double x, double y) { return hypot(x, y); }
