// It changes with every public header, so it is kept out of the files that take long to compile.
#include "bangcc/Frontend/target.h"

const unsigned bangcc::interfaceHash = BANGCC_INTERFACE_HASH;
