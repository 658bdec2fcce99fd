/* The vendor's fused operators, none of which bangcc has. Programs include this for cnnl.h too. */
#include "cnnl.h"
