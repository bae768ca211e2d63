#include "analysis/ir/Verifier.h"

#include "analysis/Activity.h"
#include "analysis/ir/Foreign.h"
#include "analysis/ir/Pitfalls.h"
#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Scopes.h"
#include "mlir/Dialect/Vector/Interfaces/MaskingOpInterface.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/xxhash.h"

namespace tlsp {
namespace {

using Result = Verifier::Result;

bool isTerminator(Operation &op) { return op.hasTrait<OpTrait::IsTerminator>(); }

/// The op of the block's last statement, or null.
Operation *lastWritten(Block &block) {
  for (Operation &op : llvm::reverse(block))
    if (!isa<ViewOp>(op) && isa<UnitMark>(op.getLoc()))
      return &op;
  return nullptr;
}

template <typename Test>
bool anyBlock(Operation *op, Test test) {
  return llvm::any_of(op->getRegions(), [&](Region &region) { return llvm::any_of(region, test); });
}

bool endsInOpaque(Block &block) {
  Operation *last = lastWritten(block);
  return last && isOpaque(last);
}

bool mayLackTerminator(Block &block) {
  return block.getParent()->hasOneBlock() &&
         block.getParentOp()->mightHaveTrait<OpTrait::NoTerminator>();
}

/// Whether a verifier that takes the terminator for granted would be let down.
bool lacksTerminator(Block &block) {
  return !mayLackTerminator(block) && (block.empty() || !isTerminator(block.back()));
}

/// The region checks of these walk all that is inside, where each statement has had its own.
bool checksEverythingInside(Operation *op) {
  return op->hasTrait<OpTrait::IsIsolatedFromAbove>() || op->hasTrait<OpTrait::SymbolTable>();
}

} // namespace

bool mayBeOpened(const Statement &statement) {
  return !statement.reading->isOpened() && !statement.bodies.empty() &&
         !isa<vector::MaskingOpInterface>(statement.reading->first);
}

void settleTerminators(Reading &reading, bool keepAll) {
  if (!reading.more)
    return;
  for (auto [block, end] : reading.more->implicitEnds) {
    if (end->getBlock())
      end->remove();
    Operation *last = lastWritten(*block);
    if (keepAll || !last || !isTerminator(*last))
      block->push_back(end);
  }
}

bool Verifier::hasOpaqueAncestor(Statement &statement) {
  for (Statement *up = statement.owner(); up; up = up->owner())
    if (isOpaque(up->reading->first))
      return true;
  return !tree.sectionAt(statement.begin()).dumpTitle.empty() && !statement.owner()->parent;
}

Result Verifier::judge(Statement &statement, const Diagnostic &diagnostic) {
  Operation *op = statement.reading->first;
  // Which of a whole statement's ops is meant shows once it has been opened.
  if (mayBeOpened(statement))
    return Result::Valid;
  std::string message = diagnostic.str();
  bool opaqueOperand = llvm::any_of(op->getOperands(), [](Value value) {
    Operation *producer = value.getDefiningOp();
    return producer ? isOpaque(producer) || isa<ViewOp>(producer)
                    : isOpaque(value.getParentBlock()->getParentOp());
  });
  bool opaqueAround = hasOpaqueAncestor(statement);
  if ((opaqueOperand || opaqueAround) &&
      says(message,
           {"cannot be used as a symbol", "cannot be used as a dimension", "dimension or symbol"}))
    return Result::Excused;
  if (opaqueOperand && says(message, {"constant", "defined by", "produced by", "result of a",
                                      "defining op", "compile time resolvable"}))
    return Result::Flawed;
  if (opaqueAround && says(message, {"parent", "ancestor", "within", "inside", "nested",
                                     "enclosing", "closest surrounding"}))
    return Result::Flawed;
  if (holdsForeign(op) && (says(message, {"failed to satisfy constraint", "attribute"}) ||
                           StringRef(message).contains('!')))
    return Result::Flawed;
  if (anyBlock(op, endsInOpaque) && !checksEverythingInside(op))
    return Result::Flawed;
  auto pointsAtOpaque = [&](const Diagnostic &part) {
    Statement *subject = UnitMark::statement(part.getLocation());
    return subject && subject != &statement && isOpaque(subject->reading->first);
  };
  if (pointsAtOpaque(diagnostic) || llvm::any_of(diagnostic.getNotes(), pointsAtOpaque))
    return Result::Flawed;
  return Result::Valid;
}

Range Verifier::rangeOf(Statement &statement, Location location) {
  Statement *subject = UnitMark::statement(location);
  return (subject && subject->parent ? subject : &statement)->nameRange();
}

Result Verifier::run(Statement &statement, StringRef step, Problems &problems,
                     function_ref<LogicalResult()> check) {
  // The start of a container stands for it, so that no keystroke inside has to hash it all.
  Range head = statement.reading->isOpened() && statement.parent ? statement.header()
               : statement.parent                                ? statement.range()
                                                                 : Range();
  Activity activity(step, llvm::xxh3_64bits(slice(text, head)) + statement.range().size(),
                    statement.range().size());
  if (activity.isQuarantined()) {
    problems.push_back({statement.nameRange(),
                        ("MLIR's verifier " + activity.fate() + " on this statement").str()});
    return Result::Flawed;
  }

  Result excuse = Result::Valid;
  ScopedDiagnosticHandler handler(
      statement.reading->first->getContext(), [&](Diagnostic &diagnostic) {
        bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
        if (diagnostic.getSeverity() == DiagnosticSeverity::Remark || !problems.empty() ||
            (isError && (excuse = judge(statement, diagnostic)) != Result::Valid))
          return;
        problems.push_back({rangeOf(statement, diagnostic.getLocation()), messageOf(diagnostic),
                            isError ? Problem::Level::Error : Problem::Level::Warning});
        for (Diagnostic &note : diagnostic.getNotes())
          problems.back().related.push_back(
              {rangeOf(statement, note.getLocation()), messageOf(note)});
      });
  if (succeeded(check()))
    return Result::Valid;
  if (problems.empty() && excuse == Result::Valid)
    problems.push_back(
        {statement.nameRange(), "MLIR's verifier rejects this, and gives no reason"});
  return excuse == Result::Excused ? excuse : Result::Flawed;
}

LogicalResult Verifier::verifyDominance(Operation &op) {
  if (!dominance.isReachableFromEntry(op.getBlock()))
    return success();
  for (OpOperand &operand : op.getOpOperands()) {
    Value value = operand.get();
    // An unknown op's region may be a graph.
    if (isOpaque(value.getParentBlock()->getParentOp()) || dominance.properlyDominates(value, &op))
      continue;
    InFlightDiagnostic error = op.emitError("operand #")
                               << operand.getOperandNumber() << " does not dominate this use";
    if (Operation *producer = throughViews(value).getDefiningOp(); producer && !isOpaque(producer))
      error.attachNote(producer->getLoc()) << "operand defined here";
    return error;
  }
  return success();
}

bool Verifier::namesUncertainSymbol(Statement &statement) {
  // MLIR's look-up stops at an unknown op, which might be a symbol table.
  for (Statement *up = statement.owner(); up; up = up->owner())
    if (!up->reading->first->isRegistered())
      return true;
  SmallVector<Mention> mentions;
  collectMentions(statement, statement.reading->extent(), mentions);
  return llvm::any_of(mentions, [&](Mention mention) {
    if (mention.ref().sigil != '@' || mention.ref().role == Ref::Role::Definition)
      return false;
    Mention definition = definitionOf(tree, mention);
    if (!definition)
      return !tree.sectionAt(statement.begin()).dumpTitle.empty();
    Statement &unit = *unitOf(*definition.statement);
    return !unit.reading->form || isOpaque(unit.reading->first) ||
           (unit.reading->flawed && &unit != &statement) || isOpaque(unit.owner()->reading->first);
  });
}

LogicalResult Verifier::verifySymbols(Statement &statement, Operation &op) {
  Operation *parent = op.getParentOp();
  if (auto name = op.getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
      name && parent->hasTrait<OpTrait::SymbolTable>())
    if (Operation *first = symbols.getSymbolTable(parent).lookup(name); first && first != &op)
      return op.emitError("redefinition of symbol named '")
          .append(name.getValue(), "'")
          .attachNote(first->getLoc())
          .append("see existing symbol definition here");
  if (!statement.reading->form->usesSymbols || namesUncertainSymbol(statement))
    return success();
  auto check = [&](Operation *inner) {
    auto user = dyn_cast<SymbolUserOpInterface>(inner);
    return WalkResult(user ? user.verifySymbolUses(symbols) : success());
  };
  return failure((statement.reading->isOpened() ? check(&op) : op.walk(check)).wasInterrupted());
}

/// If this fails, the statement is verified where it stands, to say what is wrong and where.
bool Verifier::verifyTemplate(Statement &statement) {
  Template &form = *statement.reading->form;
  if (form.verified)
    return true;
  Activity activity("verify", llvm::xxh3_64bits(slice(text, statement.range())),
                    statement.range().size());
  return form.verified = !activity.isQuarantined() && succeeded(mlir::verify(&form.ops().front()));
}

Result Verifier::verify(Statement &statement, Problems &problems) {
  Reading &reading = *statement.reading;
  if (!reading.form)
    return Result::Valid;
  Template &form = *reading.form;
  if (form.selfContained && !reading.needsDominance && !reading.isOpened() &&
      verifyTemplate(statement))
    return Result::Valid;
  reading.fill();
  Operation *top = reading.first;
  if (!top->isRegistered()) {
    StringRef name = top->getName().getStringRef();
    if (Dialect *dialect = top->getDialect();
        dialect && !dialect->allowsUnknownOperations() && dialect->getNamespace() != "transform") {
      problems.push_back(
          {statement.nameRange(),
           describeRemoved(name).value_or(("unregistered operation '" + name +
                                           "' found in dialect ('" + dialect->getNamespace() +
                                           "') that does not allow unknown operations")
                                              .str())});
      return Result::Flawed;
    }
    return Result::Valid;
  }
  // A terminator is checked against its parent, and a parent may count on its terminators.
  Reading &parent = *statement.owner()->reading;
  if (isTerminator(*top) && (isOpaque(parent.first) || parent.unverified))
    return Result::Flawed;
  // The parser makes the terminator of `vector.mask` from the op inside, which a shell lacks.
  if (reading.isOpened() && isa<vector::MaskingOpInterface>(top))
    return Result::Flawed;
  if (reading.isOpened() && !checksEverythingInside(top) &&
      anyBlock(top, [](Block &block) { return lacksTerminator(block) && endsInOpaque(block); }))
    return Result::Flawed;
  // These ask every op inside them, at any depth, for its effects on handles.
  if (reading.isOpened() &&
      (top->getName().getDialectNamespace() == "transform" ||
       top->hasAttr("transform.with_named_sequence")) &&
      holdsOpaque(top))
    return Result::Flawed;

  return run(statement, "verify", problems, [&] {
    for (Operation &op : reading.ops()) {
      if (op.getNumSuccessors() && op.getNextNode())
        return LogicalResult(
            op.emitError("operation with block successors must terminate its parent block"));
      if (reading.isOpened()) {
        for (NamedAttribute attribute : op.getDiscardableAttrs())
          if (Dialect *dialect = attribute.getNameDialect();
              dialect && failed(dialect->verifyOperationAttribute(&op, attribute)))
            return failure();
      }
      // Dominance comes first: some verifiers follow operands, and would go round a cycle forever.
      if ((reading.needsDominance && failed(verifyDominance(op))) ||
          failed(reading.isOpened() ? op.getName().verifyInvariants(&op) : mlir::verify(&op)) ||
          failed(verifySymbols(statement, op)))
        return failure();
    }
    return success();
  });
}

Result Verifier::verifyRegions(Statement &statement, Problems &problems) {
  Reading &reading = *statement.reading;
  Operation *op = reading.first;
  if (!reading.form || !op->isRegistered())
    return Result::Valid;
  bool endsWell = true;
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      Operation *last = lastWritten(block);
      Statement *written = last ? UnitMark::statement(last->getLoc()) : nullptr;
      endsWell &= !written || !written->reading->flawed;
      if (block.isEntryBlock() && !block.hasNoPredecessors())
        problems.push_back(
            {statement.nameRange(), "entry block of region may not have predecessors"});
      if (!lacksTerminator(block))
        continue;
      endsWell = false;
      // A misplaced terminator has an error of its own.
      if (endsInOpaque(block) || (last && isTerminator(*last)) || llvm::any_of(block, isTerminator))
        continue;
      problems.push_back(
          {(written ? written : &statement)->nameRange(),
           written ? ("block with no terminator, has '" + written->name(text) + "'").str()
                   : "empty block: expect at least a terminator"});
    }
  if (checksEverythingInside(op))
    return Result::Valid;
  if (!endsWell || reading.unverified)
    return Result::Flawed;
  return run(statement, "verify regions", problems, [&] {
    // A terminator that the parser supplied may lack operands which the op counts on.
    for (auto [block, end] : reading.extras().implicitEnds)
      if (end->getBlock() && failed(end->getName().verifyInvariants(end)))
        return failure();
    return op->getName().verifyRegionInvariants(op);
  });
}

} // namespace tlsp
