#include "server/cli/Verify.h"

#include "analysis/syntax/Sections.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "rewrites/evidence/Evidence.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SourceMgr.h"

namespace tlsp {
namespace {

enum Status { kAgrees, kDiffers, kBadUsage, kCannotRun };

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

Status read(MLIRContext &context, StringRef path, Version &version) {
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(path, &problem);
  if (!file) {
    llvm::errs() << "tensor-lsp: " << problem << "\n";
    return kBadUsage;
  }
  StringRef text = file->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  for (const SectionBounds &section : findSections(text)) {
    // Blank lines in place of the earlier sections keep the line numbers those of the file.
    std::string padded(text.take_front(section.range.begin).count('\n'), '\n');
    padded += text.slice(section.range.begin, section.range.end);
    if (failed(parseSection(context, path, padded, version)))
      return kCannotRun;
  }
  return kAgrees;
}

} // namespace

int runVerify(MLIRContext &context, StringRef beforePath, StringRef afterPath, StringRef function) {
  context.allowUnregisteredDialects();
  Version before, after;
  for (auto [path, version] : {std::pair(beforePath, &before), std::pair(afterPath, &after)})
    if (Status status = read(context, path, *version))
      return status;

  function.consume_front("@");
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
    return kBadUsage;
  }
  if (llvm::is_contained(outcomes, Evidence::Outcome::Differs))
    return kDiffers;
  return llvm::is_contained(outcomes, Evidence::Outcome::NotRun) ? kCannotRun : kAgrees;
}

} // namespace tlsp
