#include "server/Main.h"

#include "analysis/ir/Reader.h"
#include "server/Config.h"
#include "server/Version.h"
#include "server/cli/CheckAndFix.h"
#include "server/cli/Verify.h"
#include "server/lsp/Server.h"
#include "server/supervision/Child.h"
#include "server/supervision/Supervisor.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

int listRules() {
  llvm::outs() << llvm::formatv("{0,-23}{1,-13}{2,-8}{3}\n", "RULE", "REPORTED AS", "IN FIX",
                                "DOES");
  for (const Rule *rule : allRules())
    llvm::outs() << llvm::formatv("{0,-23}{1,-13}{2,-8}{3}\n", rule->id, nameOf(rule->severity),
                                  rule->byDefault ? "yes" : "no", rule->summary);
  return Fine;
}

int verifyInWorker(const Options &options, const DialectRegistry &extra) {
  Child::Ending ending = Child({}, [&] {
                           int status =
                               runVerify((new Reader(extra))->context(), options.operands[0],
                                         options.operands[1], options.function);
                           llvm::outs().flush();
                           return status;
                         }).wait();
  if (!ending.status)
    llvm::outs() << "not run: MLIR " << ending.fate << " on this code\n";
  return ending.status.value_or(CannotRun);
}

int run(const Options &options, const DialectRegistry &extra) {
  switch (options.command) {
  case Options::Command::Serve:
    return supervise([&](int input, int output) { return serve(input, output, options, extra); });
  case Options::Command::Check:
  case Options::Command::Fix:
    return runCheckOrFix(options, extra);
  case Options::Command::Rules:
    return listRules();
  case Options::Command::Verify:
    return verifyInWorker(options, extra);
  case Options::Command::Explain:
    llvm::outs() << pageOf(*findRule(options.operands[0]));
    break;
  case Options::Command::Help:
    llvm::outs() << usage();
    break;
  case Options::Command::Version:
    llvm::outs() << "tensor-lsp " << kVersion << " (MLIR " LLVM_VERSION_STRING ")\n";
    break;
  }
  return Fine;
}

} // namespace

int tensorLspMain(int argc, char **argv, const DialectRegistry &extra) {
  llvm::Expected<Options> options = parseOptions(ArrayRef<const char *>(argv + 1, argv + argc));
  if (!options) {
    llvm::errs() << "tensor-lsp: " << llvm::toString(options.takeError())
                 << "\nSee `tensor-lsp --help`.\n";
    return BadUsageOrIo;
  }
  try {
    return run(*options, extra);
  } catch (const std::runtime_error &error) {
    llvm::errs() << "tensor-lsp: " << error.what() << "\n";
    return BadUsageOrIo;
  }
}

} // namespace tlsp
