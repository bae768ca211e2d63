#include "server/cli/Verify.h"

#include "analysis/syntax/Lexing.h"
#include "analysis/syntax/Sections.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "rewrites/evidence/Evidence.h"
#include "server/cli/Files.h"
#include "server/cli/Options.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SourceMgr.h"

namespace tlsp {
namespace {

/// A file, parsed.
struct Version {
  std::vector<OwningOpRef<ModuleOp>> sections;
  /// For each name, the modules that define such a function, in the order of the text.
  llvm::MapVector<StringRef, SmallVector<ModuleOp, 1>> functions;
};

LogicalResult parseSection(MLIRContext &context, StringRef path, const std::string &text,
                           Version &version) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, path), {});
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> section = parseSourceFile<ModuleOp>(sources, &context);
  if (!section)
    return failure();
  section->walk([&](FunctionOpInterface function) {
    if (auto module = dyn_cast<ModuleOp>(function->getParentOp()); module && !function.isExternal())
      version.functions[function.getName()].push_back(module);
  });
  version.sections.push_back(std::move(section));
  return success();
}

ExitStatus read(MLIRContext &context, StringRef path, Version &version) {
  std::unique_ptr<llvm::MemoryBuffer> file;
  if (llvm::Error error = readSource(path).moveInto(file)) {
    llvm::errs() << "tensor-lsp: " << path << ": " << llvm::toString(std::move(error)) << "\n";
    return BadUsageOrIo;
  }
  StringRef text = file->getBuffer();
  text.consume_front(kByteOrderMark);
  for (const SectionBounds &section : findSections(text)) {
    // Blank lines in place of the earlier sections keep the line numbers those of the file.
    std::string padded(text.take_front(section.range.begin).count('\n'), '\n');
    padded += text.slice(section.range.begin, section.range.end);
    if (failed(parseSection(context, path, padded, version)))
      return CannotRun;
  }
  return Fine;
}

} // namespace

int runVerify(MLIRContext &context, StringRef beforePath, StringRef afterPath, StringRef function) {
  context.allowUnregisteredDialects();
  Version before, after;
  for (auto [path, version] : {std::pair(beforePath, &before), std::pair(afterPath, &after)})
    if (ExitStatus status = read(context, path, *version))
      return status;

  SmallVector<Evidence::Outcome> outcomes;
  for (auto &[name, originals] : before.functions) {
    if (!function.empty() && name != function)
      continue;
    SmallVector<ModuleOp, 1> counterparts = after.functions.lookup(name);
    if (counterparts.empty())
      llvm::outs() << "@" << name << ": not compared: " << afterPath << " does not define it\n";
    else if (counterparts.size() != originals.size()) {
      llvm::outs() << "@" << name << ": not run: the files define it a different number of times\n";
      outcomes.push_back(Evidence::Outcome::NotRun);
      continue;
    }
    for (auto [original, rewritten] : llvm::zip(originals, counterparts)) {
      Evidence evidence = compareRuns(original, rewritten, name, kVerifyBudget);
      outcomes.push_back(evidence.outcome);
      llvm::outs() << "@" << name << ": "
                   << (evidence.outcome == Evidence::Outcome::Differs  ? "differs: "
                       : evidence.outcome == Evidence::Outcome::NotRun ? "not run: "
                                                                       : "")
                   << evidence.detail << "\n";
      llvm::outs().flush();
    }
  }
  llvm::outs().flush();
  if (outcomes.empty()) {
    llvm::errs() << "tensor-lsp: no function "
                 << (function.empty() ? "" : "@" + function.str() + " ")
                 << "is defined in both files\n";
    return BadUsageOrIo;
  }
  if (llvm::is_contained(outcomes, Evidence::Outcome::Differs))
    return ResultsDiffer;
  return llvm::is_contained(outcomes, Evidence::Outcome::NotRun) ? CannotRun : Fine;
}

} // namespace tlsp
