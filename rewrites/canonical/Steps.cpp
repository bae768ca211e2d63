#include "rewrites/canonical/Steps.h"

#include "analysis/ir/Placeholders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectInterface.h"

#include <deque>

namespace tlsp::canonical {
namespace {

constexpr size_t kMostFailures = 1500;

StringRef shortName(StringRef debugName) {
  StringRef name = debugName.take_until([](char c) { return c == '<'; });
  size_t colon = name.rfind(':');
  name = name.drop_front(colon == StringRef::npos ? 0 : colon + 1);
  return name.empty() || name == "FnPattern" ? "canonicalize" : name;
}

bool mayMatch(const RewritePattern &pattern, OperationName name) {
  if (std::optional<OperationName> root = pattern.getRootKind())
    return *root == name;
  if (std::optional<TypeID> interface = pattern.getRootInterfaceID())
    return name.hasInterface(*interface);
  if (std::optional<TypeID> trait = pattern.getRootTraitID())
    return name.hasTrait(*trait);
  return true;
}

/// The patterns of one context. It is an interface of the builtin dialect so that it ends with it.
class Catalogue : public DialectInterface::Base<Catalogue> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Catalogue)
  explicit Catalogue(Dialect *dialect) : Base(dialect) {}

  static Catalogue &of(MLIRContext *context) {
    Dialect *home = context->getLoadedDialect<BuiltinDialect>();
    if (auto *found = home->getRegisteredInterface<Catalogue>())
      return *found;
    return home->addInterface<Catalogue>();
  }

  ArrayRef<Step> stepsFor(OperationName name) {
    if (getContext()->getRegisteredOperations().size() != knownOps)
      addNewDialects();
    auto [entry, isNew] = byName.try_emplace(name);
    if (isNew)
      entry->second = lists.emplace_back(select(name));
    return entry->second;
  }

private:
  /// Any op may contribute patterns for any other, so a dialect's are collected all at once.
  void addNewDialects() {
    MLIRContext *context = getContext();
    // MLIR 22 fails to keep this list sorted, which also breaks its look-up by dialect.
    auto ops = llvm::to_vector(context->getRegisteredOperations());
    llvm::sort(ops, [](auto a, auto b) { return a.getStringRef() < b.getStringRef(); });
    knownOps = ops.size();
    for (Dialect *dialect : context->getLoadedDialects()) {
      auto [entry, isNew] = patterns.try_emplace(dialect->getNamespace(), context);
      if (!isNew)
        continue;
      dialect->getCanonicalizationPatterns(entry->second);
      for (RegisteredOperationName op : ops)
        if (&op.getDialect() == dialect) {
          op.getCanonicalizationPatterns(entry->second, context);
          withOps[dialect->getNamespace()] = dialect;
        }
    }
    byName.clear();
  }

  std::vector<Step> select(OperationName name) {
    std::multimap<PatternBenefit, Step, std::greater<>> ranked;
    for (auto &[dialect, set] : patterns)
      for (const std::unique_ptr<RewritePattern> &pattern : set.getNativePatterns())
        if (mayMatch(*pattern, name) && !pattern->getBenefit().isImpossibleToMatch())
          ranked.emplace(
              pattern->getBenefit(),
              Step{pattern.get(), shortName(pattern->getDebugName()), withOps.lookup(dialect), {}});
    std::vector<Step> steps;
    // A constant folds to itself, and a terminator has no results to fold.
    if (!name.hasTrait<OpTrait::ConstantLike>() && !name.hasTrait<OpTrait::IsTerminator>())
      steps.push_back({nullptr, "fold", name.getDialect(), {}});
    llvm::append_range(steps, llvm::make_second_range(ranked));
    for (Step &step : steps)
      step.guards = guardsOf(name.getStringRef(), step.name);
    return steps;
  }

  size_t knownOps = 0;
  /// By dialect name, so that the order of loading does not matter.
  std::map<StringRef, RewritePatternSet> patterns;
  DenseMap<StringRef, Dialect *> withOps;
  DenseMap<OperationName, ArrayRef<Step>> byName;
  std::deque<std::vector<Step>> lists;
};

bool replaceWithFolded(Operation *op, ArrayRef<OpFoldResult> folded, PatternRewriter &rewriter) {
  SmallVector<Value> values;
  for (auto [result, to] : llvm::zip(op->getResults(), folded)) {
    auto value = dyn_cast_if_present<Value>(to);
    if (auto attribute = dyn_cast_if_present<Attribute>(to))
      if (Operation *constant = op->getDialect()->materializeConstant(
              rewriter, attribute, result.getType(), op->getLoc()))
        value = constant->getResult(0);
    if (!value || value.getDefiningOp() == op)
      return false;
    values.push_back(value);
  }
  rewriter.replaceOp(op, values);
  return true;
}

bool foldOnce(Draft &draft) {
  Operation *op = draft.op();
  SmallVector<OpFoldResult> folded;
  if (failed(op->fold(folded)))
    return false;
  if (!folded.empty())
    return replaceWithFolded(op, folded, draft.rewriter());
  draft.rewriter().modifyOpInPlace(op, [] {});
  return true;
}

/// Folders look for a constant on the right, so moving it there is only the first half of a fold.
bool fold(Draft &draft) {
  if (!foldOnce(draft))
    return false;
  if (!onlySwapsOperands(draft))
    return true;
  SmallVector<Value> swapped = draft.op()->getOperands();
  // Operands that move again would never settle.
  return !foldOnce(draft) || !onlySwapsOperands(draft) ||
         llvm::equal(swapped, draft.op()->getOperands());
}

} // namespace

bool onlySwapsOperands(const Draft &draft) {
  Operation *made = draft.op(), *live = draft.target();
  if (!made || !(made->hasTrait<OpTrait::IsCommutative>() || isa<arith::CmpIOp>(made)))
    return false;
  auto operands =
      llvm::map_to_vector(made->getOperands(), [&](Value value) { return draft.original(value); });
  auto olds = llvm::to_vector(live->getOperands());
  return operands != olds &&
         std::is_permutation(operands.begin(), operands.end(), olds.begin(), olds.end());
}

bool Step::run(Draft &draft) const {
  draft.rewriter().setInsertionPoint(draft.op());
  return pattern ? succeeded(pattern->matchAndRewrite(draft.op(), draft.rewriter())) : fold(draft);
}

void Step::noteFailure(uint64_t fingerprint) const {
  if (failures.size() >= kMostFailures)
    failures.clear();
  failures.insert(fingerprint >> 1);
}

ArrayRef<Step> stepsFor(OperationName name) {
  return Catalogue::of(name.getContext()).stepsFor(name);
}

} // namespace tlsp::canonical
