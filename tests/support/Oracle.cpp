#include "tests/support/Oracle.h"

#include "mlir/Parser/Parser.h"

namespace tlsp::test {

Reader &sharedReader() {
  static Reader &reader = *new Reader;
  return reader;
}

OwningOpRef<ModuleOp> parseWhole(const std::string &text, std::string *complaint) {
  static MLIRContext &context = *new MLIRContext(sharedReader().context().getDialectRegistry(),
                                                 MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (complaint && complaint->empty())
      *complaint = diagnostic.str();
  });
  return parseSourceString<ModuleOp>(text, &context);
}

} // namespace tlsp::test
