// Conversion to and from MLIR bytecode, as LLVM's own extension asks for it.

#include "analysis/Activity.h"
#include "analysis/syntax/Lexing.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "server/lsp/Features.h"
#include "server/wire/Uri.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

namespace tlsp {
namespace {

using Print = function_ref<LogicalResult(Operation *, FallbackAsmResourceMap &, raw_ostream &)>;

/// Parses all of `source`, text or bytecode, in a context of its own, and prints it.
std::string convert(Reader &reader, StringRef source, StringRef name, Print print) {
  Activity activity("convert", llvm::xxh3_64bits(source), source.size());
  if (activity.isQuarantined())
    throw RpcError{ErrorCode::RequestFailed, ("MLIR " + activity.fate() + " on this file").str()};
  MLIRContext context(reader.context().getDialectRegistry(), MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  std::string complaint, output;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (complaint.empty())
      complaint = messageOf(diagnostic);
  });
  // Resources that no dialect claims must survive the round trip.
  FallbackAsmResourceMap resources;
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
  Block &top = *module->getBody();
  llvm::raw_string_ostream out(output);
  if (failed(parseSourceString(source, &top, ParserConfig(&context, true, &resources), name)) ||
      failed(print(llvm::hasSingleElement(top) ? &top.front() : *module, resources, out)))
    throw RpcError{ErrorCode::RequestFailed, "cannot convert this file: " + complaint};
  return output;
}

} // namespace

Reply toBytecode(const Request &request) {
  if (request.tree().sections().size() > 1)
    throw RpcError{ErrorCode::RequestFailed, "a file with several sections cannot become bytecode"};
  std::string source = request.text().drop_front(lineStart(request.text(), 0)).str();
  std::string bytes = convert(
      request.document.reader(), source, pathOfUri(request.file.uri).value_or(request.file.uri),
      [](Operation *op, FallbackAsmResourceMap &resources, raw_ostream &out) {
        return writeBytecodeToFile(op, out, BytecodeWriterConfig(resources));
      });
  return Json{{"output", llvm::encodeBase64(bytes)}};
}

Json fromBytecode(Reader &reader, StringRef uri) {
  // LLVM's extension shows bytecode under a scheme of its own, with the file's path.
  std::string path = pathOfUri(("file:" + uri.split(':').second).str()).value_or("");
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                            /*IsVolatile=*/true);
  if (!buffer)
    throw RpcError{ErrorCode::RequestFailed, path + ": " + buffer.getError().message()};
  return {
      {"output", convert(reader, (*buffer)->getBuffer(), path,
                         [](Operation *op, FallbackAsmResourceMap &resources, raw_ostream &out) {
                           AsmState state(op, OpPrintingFlags().enableDebugInfo().assumeVerified(),
                                          nullptr, &resources);
                           op->print(out, state);
                           return success();
                         })}};
}

} // namespace tlsp
