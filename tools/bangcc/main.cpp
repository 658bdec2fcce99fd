#include "bangcc/Driver/driver.h"

int main(int argc, char** argv) { return bangcc::runDriver({argv, argv + argc}); }
