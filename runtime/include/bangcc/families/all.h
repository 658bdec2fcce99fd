#ifndef BANGCC_FAMILIES_ALL_H
#define BANGCC_FAMILIES_ALL_H

#include "atomic.h"
#include "control.h"
#include "conversion.h"
#include "elementwise.h"
#include "matrix.h"
#include "selection.h"
#include "tensor.h"
#include "transfer.h"
#include "vector_register.h"

#endif
