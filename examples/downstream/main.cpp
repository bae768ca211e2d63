// tensor-lsp with one more dialect.

#include "tensor-lsp/Main.h"
#include "ToyDialect.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<toy::ToyDialect>();
  return tlsp::tensorLspMain(argc, argv, registry);
}
