#include "analysis/ir/Reading.h"

#include "analysis/syntax/Scopes.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OpImplementation.h"

namespace tlsp {

void Reading::fill() {
  if (!std::exchange(hollow, false))
    return;
  IRMapping mapping;
  for (auto [from, to] : llvm::zip(form->ops().front().getRegions(), first->getRegions()))
    from.cloneInto(&to, mapping);
}

bool isSound(Statement &statement) {
  Reading &unit = *unitOf(statement)->reading;
  bool sound = !unit.flawed && !unit.troubled && !(unit.form && unit.form->usesOwnResult);
  // A terminator that could not be checked against an opaque parent taints nothing.
  if (sound && unit.isOpened())
    statement.walk([&](Statement &inner) {
      if (Reading *reading = inner.reading)
        sound &= !reading->troubled && (!reading->flawed || !inner.owner()->reading->form);
    });
  return sound;
}

std::optional<Attribute> aliasValue(Statement &statement, const Ref &ref) {
  Body &top = *statement.section().bodies[0];
  Offset before = ref.role == Ref::Role::Location ? top.range().end : statement.begin();
  Candidate found = candidateAbove(top, before, ref.name);
  if (!found)
    return std::nullopt;
  Reading *reading = found.mention.statement->reading;
  return reading ? reading->extras().aliasValue : Attribute();
}

StringRef defaultDialectIn(StringRef text, const Body &body) {
  for (Statement *owner = body.owner; owner->parent; owner = owner->owner()) {
    if (owner->isGeneric(text)) // The generic syntax keeps the dialect of its surroundings.
      continue;
    if (owner->reading && !owner->reading->form)
      return owner->name(text).ends_with("module") ? "builtin" : "func";
    auto op = dyn_cast_or_null<OpAsmOpInterface>(owner->reading ? owner->reading->first : nullptr);
    return op ? op.getDefaultDialect() : "";
  }
  return "builtin";
}

} // namespace tlsp
