#include "rewrites/evidence/Evidence.h"

#include "rewrites/evidence/Admission.h"
#include "rewrites/evidence/Jit.h"
#include "rewrites/evidence/Lowering.h"
#include "rewrites/evidence/Machine.h"
#include "rewrites/evidence/Sandbox.h"
#include "rewrites/evidence/Trials.h"

namespace tlsp {
namespace {

Evidence notRun(std::string why) { return {Evidence::Outcome::NotRun, std::move(why)}; }

/// The child's work. It ends the process, which spares tearing down the JIT.
[[noreturn]] void compareAndAnswer(func::FuncOp before, func::FuncOp after, const Budget &budget) {
  auto answer = [](const Evidence &evidence) {
    Sandbox::answer(static_cast<char>(evidence.outcome) + evidence.detail);
  };
  auto start = std::chrono::steady_clock::now();
  MLIRContext *context = before.getContext();
  context->disableMultithreading();
  std::string complaint;
  ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    if (complaint.empty() && diagnostic.getSeverity() == DiagnosticSeverity::Error)
      complaint = diagnostic.str();
  });

  evidence::Probes probes;
  OwningOpRef<ModuleOp> lowered = evidence::lower(before, after, probes);
  if (!lowered)
    answer(notRun("MLIR cannot lower it: " + complaint));
  auto machine = evidence::Machine::compile(*lowered, probes, budget.elements);
  if (!machine)
    answer(notRun("LLVM cannot compile it: " +
                  (complaint.empty() ? llvm::toString(machine.takeError()) : complaint)));
  if (!Sandbox::seal())
    answer(notRun("this system does not let a process give up its access to files and sockets"));
  answer(evidence::runTrials(**machine, before, after, budget, start));
  llvm_unreachable("answering ends the process");
}

} // namespace

Comparison::Comparison(ModuleOp before, ModuleOp after, StringRef function, const Budget &budget) {
  auto original = before.lookupSymbol<func::FuncOp>(function);
  auto rewritten = after.lookupSymbol<func::FuncOp>(function);
  if (!original || !rewritten) {
    evidence = notRun(("there is no func.func @" + function + " in both versions").str());
    return;
  }
  if (auto why = evidence::whyNotRunnable(original, rewritten, budget)) {
    evidence = notRun(*why);
    return;
  }
  // Done here once, these would cost every child a quarter of its time.
  evidence::loadLoweredDialects(*before.getContext());
  evidence::prepareCompiler(*before.getContext());
  child = std::make_unique<Sandbox>(budget.time,
                                    [&] { compareAndAnswer(original, rewritten, budget); });
}

Comparison::~Comparison() = default;

int Comparison::descriptor() const { return child ? child->descriptor() : -1; }

Evidence Comparison::collect() {
  if (!child)
    return evidence;
  llvm::Expected<std::string> answer = child->wait();
  child.reset();
  evidence = answer ? Evidence{static_cast<Evidence::Outcome>(answer->front()), answer->substr(1)}
                    : notRun(llvm::toString(answer.takeError()));
  return evidence;
}

Evidence compareRuns(ModuleOp before, ModuleOp after, StringRef function, const Budget &budget) {
  return Comparison(before, after, function, budget).collect();
}

} // namespace tlsp
