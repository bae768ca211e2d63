#include "server/Main.h"

int main(int argc, char **argv) { return tlsp::tensorLspMain(argc, argv, mlir::DialectRegistry()); }
