#include "analysis/ir/Template.h"

#include "analysis/ir/Marks.h"
#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Lexing.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/SymbolTable.h"

namespace tlsp {
namespace {

/// The verifiers of these dialects look outside an op only for the parent of a terminator, and for
/// the constants behind `index` operands.
bool verifiesAlone(Operation *op) {
  return llvm::is_contained<StringRef>({"arith", "math", "complex", "linalg", "tensor"},
                                       op->getName().getDialectNamespace());
}

} // namespace

Template::Template(Snippet::Parsed parsed, StringRef text, ArrayRef<Mention> mentions,
                   ArrayRef<Statement *> statements) {
  MLIRContext *context = parsed.region.front().front().getContext();
  Location nowhere = UnknownLoc::get(context);
  holder = OpaqueOp::make(nowhere, {}, {}, 1);
  holder->getRegion(0).getBlocks().splice(holder->getRegion(0).end(), parsed.region.getBlocks());

  auto mentionAt = [&](Offset offset) -> unsigned {
    return llvm::partition_point(mentions.drop_back(!mentions.empty()),
                                 [&](Mention m) { return m.range().begin < offset; }) -
           mentions.begin();
  };
  // Ops such as `emitc.expression` start a new scope of names.
  auto mayShadow = [&](Operation *op) {
    for (; op != holder; op = op->getParentOp())
      if (op->hasTrait<OpTrait::IsIsolatedFromAbove>() && !isa<SymbolOpInterface>(op))
        return true;
    return false;
  };

  SmallVector<std::pair<Offset, Operation *>> stubs;
  holder->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (Value operand : op->getOperands()) {
      Operation *producer = operand.getDefiningOp();
      capturesValues |= op->getBlock() != &ops() &&
                        (operand.getParentBlock() == &ops() || !operand.getParentBlock());
      usesOwnResult |= producer && producer->getBlock() == &ops();
      if (!producer || producer->getBlock())
        continue;
      unsigned mention = mentionAt(parsed.offsetOfLocation(producer->getLoc()));
      freeValues.push_back({mention, resultNumber(text, mentions[mention].range().end).first});
      operand.replaceAllUsesWith(ops().addArgument(operand.getType(), nowhere));
      selfContained &= !operand.getType().isIndex();
    }
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        const auto *definition = parsed.state ? parsed.state->getBlockDef(&block) : nullptr;
        for (BlockArgument argument : block.getArguments()) {
          argument.setLoc(nowhere);
          unsigned number = argument.getArgNumber();
          if (!definition || number >= definition->arguments.size() ||
              !definition->arguments[number].loc.isValid())
            continue;
          unsigned mention = mentionAt(parsed.offsetOf(definition->arguments[number].loc.Start));
          argument.setLoc(ArgumentMark::get(context, mention));
          if (!mayShadow(op))
            innerNames.push_back(mention);
        }
      }

    bool isTop = op->getBlock() == &ops();
    usesSymbols |= isa<SymbolUserOpInterface>(op);
    holdsUnregistered |= !isTop && !op->isRegistered();
    selfContained &= verifiesAlone(op) && !(isTop && op->hasTrait<OpTrait::IsTerminator>());
    op->setLoc(nowhere);
    const auto *definition = parsed.state ? parsed.state->getOpDef(op) : nullptr;
    if (!definition)
      return;
    Offset at = parsed.offsetOf(definition->loc.Start);
    if (isa<OpaqueOp>(op) && !isTop && !op->getPrevNode() && op->getParentOp() != holder) {
      stubs.emplace_back(at, op);
      return;
    }
    size_t number =
        llvm::partition_point(statements, [&](Statement *s) { return s->begin() <= at; }) -
        statements.begin() - 1;
    bool isFirst = statements[number]->nameRange().begin == at;
    if (isFirst) {
      op->setLoc(NestedMark::get(context, number));
    } else {
      while (number && statements[number]->end() <= at)
        --number;
      compounds.push_back(number);
    }
    if (!(isTop && isFirst) && !mayShadow(op->getParentOp()))
      for (const auto &group : definition->resultGroups)
        innerNames.push_back(mentionAt(parsed.offsetOf(group.definition.loc.Start)));
  });

  stubCount = stubs.size();
  llvm::sort(stubs, llvm::less_first());
  for (auto [number, stub] : llvm::enumerate(stubs))
    stub.second->setLoc(StubMark::get(context, number));
  if (!parsed.state && !llvm::hasSingleElement(ops()))
    compounds.push_back(0);
  selfContained &= !usesOwnResult && compounds.empty() && holder->getRegion(0).hasOneBlock() &&
                   !ops().front().getDiscardableAttr(SymbolTable::getSymbolAttrName());
}

bool Template::mayBeHollow() const {
  // Rules follow chains of broadcasts, and check the body of each.
  Operation &op = ops().front();
  return selfContained && !capturesValues &&
         (op.getNumRegions() == 0 || (isa<linalg::LinalgOp>(op) && !isa<linalg::BroadcastOp>(op)));
}

Template::~Template() {
  holder->dropAllReferences();
  holder->destroy();
}

} // namespace tlsp
