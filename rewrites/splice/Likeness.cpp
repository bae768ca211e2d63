#include "rewrites/splice/Likeness.h"

#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Lexing.h"

namespace tlsp {
namespace {

/// Without the maps that linalg caches on an op whenever somebody asks for them.
DictionaryAttr attributesOf(Operation *op) {
  NamedAttrList attributes(op->getAttrDictionary());
  attributes.erase("linalg.memoized_indexing_maps");
  return attributes.getDictionary(op->getContext());
}

bool sameShell(Operation *a, Operation *b) {
  return a->getName() == b->getName() && a->getNumRegions() == b->getNumRegions() &&
         a->getNumSuccessors() == b->getNumSuccessors() &&
         llvm::equal(a->getOperandTypes(), b->getOperandTypes()) &&
         llvm::equal(a->getResultTypes(), b->getResultTypes()) &&
         attributesOf(a) == attributesOf(b) &&
         (a->isRegistered() || a->getPropertiesAsAttribute() == b->getPropertiesAsAttribute());
}

/// Whether the two ops have as many blocks, and `test` holds for each pair.
bool allBlocks(Operation *a, Operation *b, function_ref<bool(Block &, Block &)> test) {
  return llvm::equal(a->getRegions(), b->getRegions(), [&](Region &x, Region &y) {
    return llvm::equal(x, y, [&](Block &p, Block &q) { return test(p, q); });
  });
}

bool sameSuccessors(Operation *a, Operation *b) {
  return llvm::equal(a->getSuccessors(), b->getSuccessors(), [](Block *x, Block *y) {
    return x->computeBlockNumber() == y->computeBlockNumber();
  });
}

} // namespace

SmallVector<Operation *> writtenOps(Block &block) {
  SmallVector<Operation *> ops;
  for (Operation &op : block)
    if (!isa<ViewOp>(op))
      ops.push_back(&op);
  return ops;
}

bool keepsItsShell(const Draft &draft, Operation *op) {
  Operation *live = draft.original(op);
  return live && sameShell(op, live) &&
         llvm::equal(op->getRegions(), live->getRegions(), [&](Region &made, Region &old) {
           return made.empty() == old.empty() &&
                  llvm::equal(made.getArguments(), old.getArguments(),
                              [&](Value a, Value b) { return draft.original(a) == b; });
         });
}

bool keepsItsChildren(const Draft &draft, Operation *op) {
  return allBlocks(op, draft.original(op), [&](Block &made, Block &old) {
    return llvm::equal(made.getArguments(), old.getArguments(),
                       [&](Value a, Value b) { return draft.original(a) == b; }) &&
           llvm::equal(writtenOps(made), writtenOps(old),
                       [&](Operation *a, Operation *b) { return draft.original(a) == b; });
  });
}

bool isUntouched(const Draft &draft, Operation *op) {
  return !op->walk([&](Operation *inner) {
              Operation *live = draft.original(inner);
              bool same = keepsItsShell(draft, inner) && keepsItsChildren(draft, inner) &&
                          sameSuccessors(inner, live) &&
                          llvm::equal(inner->getOperands(), live->getOperands(),
                                      [&](Value a, Value b) { return draft.original(a) == b; });
              return same ? WalkResult::advance() : WalkResult::interrupt();
            }).wasInterrupted();
}

bool readsAs(Reader &reader, const Source &source, Operation *op,
             function_ref<std::string(Value)> spelling) {
  SmallVector<Mention> mentions;
  collectMentions(source.statement, Extent::Whole, mentions);
  Problems problems;
  std::shared_ptr<Template> form = reader.read(source, Extent::Whole, mentions, problems);
  if (!form || !llvm::hasSingleElement(form->ops()))
    return false;

  DenseMap<Value, Value> intended;
  SmallVector<std::pair<Value, Value>> operands;
  auto pair = [&](ValueRange parsed, ValueRange wanted) {
    for (auto [a, b] : llvm::zip(parsed, wanted))
      intended[a] = b;
    return llvm::equal(parsed.getTypes(), wanted.getTypes());
  };
  auto same = [&](auto &self, Operation *parsed, Operation *wanted) -> bool {
    for (auto [a, b] : llvm::zip(parsed->getOperands(), wanted->getOperands()))
      operands.emplace_back(a, throughViews(b));
    return sameShell(parsed, wanted) && (wanted == op || sameSuccessors(parsed, wanted)) &&
           pair(parsed->getResults(), wanted->getResults()) &&
           allBlocks(parsed, wanted, [&](Block &a, Block &b) {
             return pair(a.getArguments(), b.getArguments()) &&
                    llvm::equal(writtenOps(a), writtenOps(b),
                                [&](Operation *x, Operation *y) { return self(self, x, y); });
           });
  };
  return same(same, &form->ops().front(), op) &&
         llvm::all_of(operands, [&](std::pair<Value, Value> each) {
           if (Value inner = intended.lookup(each.first))
             return inner == each.second;
           auto [mention, number] =
               form->freeValues[cast<BlockArgument>(each.first).getArgNumber()];
           std::string name = slice(source.text, mentions[mention].range()).str(),
                       wanted = spelling(each.second);
           return wanted == name + "#" + std::to_string(number) || (number == 0 && wanted == name);
         });
}

} // namespace tlsp
