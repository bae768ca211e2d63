#include "rewrites/canonical/Steps.h"

#include "analysis/ir/Placeholders.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectInterface.h"

#include <deque>

namespace tlsp::canonical {
namespace {

/// A folder that keeps changing its op in place for this long only shuffles it.
constexpr unsigned kMaxFoldsInPlace = 8;

StringRef shortName(StringRef debugName) {
  StringRef name = debugName.take_until([](char c) { return c == '<'; });
  size_t colon = name.rfind(':');
  return colon == StringRef::npos ? name : name.drop_front(colon + 1);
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
    knownOps = context->getRegisteredOperations().size();
    for (Dialect *dialect : context->getLoadedDialects()) {
      auto [entry, isNew] = patterns.try_emplace(dialect->getNamespace(), context);
      if (!isNew)
        continue;
      dialect->getCanonicalizationPatterns(entry->second);
      for (RegisteredOperationName op :
           llvm::to_vector(context->getRegisteredOperationsByDialect(dialect->getNamespace())))
        op.getCanonicalizationPatterns(entry->second, context);
    }
    byName.clear();
  }

  std::vector<Step> select(OperationName name) {
    std::multimap<PatternBenefit, Step, std::greater<>> ranked;
    for (auto &[dialect, set] : patterns)
      for (const std::unique_ptr<RewritePattern> &pattern : set.getNativePatterns())
        if (mayMatch(*pattern, name) && !pattern->getBenefit().isImpossibleToMatch())
          ranked.emplace(pattern->getBenefit(),
                         Step{pattern.get(), shortName(pattern->getDebugName()),
                              getContext()->getLoadedDialect(dialect)});
    std::vector<Step> steps;
    // A constant folds to itself.
    if (!name.hasTrait<OpTrait::ConstantLike>())
      steps.push_back({nullptr, "fold", name.getDialect()});
    llvm::append_range(steps, llvm::make_second_range(ranked));
    return steps;
  }

  size_t knownOps = 0;
  /// By dialect name, so that the order of loading does not matter.
  std::map<StringRef, RewritePatternSet> patterns;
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

/// Folding in place often only prepares the real fold, as when a constant moves to the right.
bool fold(Draft &draft) {
  Operation *op = draft.op();
  for (unsigned round = 0; round < kMaxFoldsInPlace; ++round) {
    SmallVector<OpFoldResult> folded;
    if (failed(op->fold(folded)))
      return round > 0;
    if (!folded.empty())
      return replaceWithFolded(op, folded, draft.rewriter());
    draft.rewriter().modifyOpInPlace(op, [] {});
  }
  return false;
}

} // namespace

bool Step::run(Draft &draft) const {
  draft.rewriter().setInsertionPoint(draft.op());
  return pattern ? succeeded(pattern->matchAndRewrite(draft.op(), draft.rewriter())) : fold(draft);
}

ArrayRef<Step> stepsFor(OperationName name) {
  return Catalogue::of(name.getContext()).stepsFor(name);
}

} // namespace tlsp::canonical
