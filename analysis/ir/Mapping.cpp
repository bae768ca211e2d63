#include "analysis/ir/Mapping.h"

#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Scopes.h"

namespace tlsp {
namespace {

/// The statements of a unit that was read whole, with their ops, in the order of the text.
ArrayRef<std::pair<Statement *, Operation *>> nestedIn(Statement &unit) {
  auto &nested = unit.reading->extras().nested;
  if (!nested.empty())
    return nested;
  unit.reading->fill();
  unit.walk([&](Statement &inner) { nested.emplace_back(&inner, nullptr); });
  nested[0].second = unit.reading->first;
  for (Operation &top : unit.reading->ops())
    top.walk([&](Operation *op) {
      if (std::optional<uintptr_t> number = NestedMark::of(op->getLoc()))
        nested[*number].second = op;
    });
  return nested;
}

size_t numberIn(Statement &unit, Statement &statement) {
  if (&unit == &statement)
    return 0;
  auto nested = nestedIn(unit);
  return llvm::partition_point(
             nested, [&](auto entry) { return entry.first->begin() < statement.begin(); }) -
         nested.begin();
}

Mention argumentName(BlockArgument argument) {
  if (std::optional<uintptr_t> address = BinderMark::of(argument.getLoc())) {
    auto *binder = reinterpret_cast<Statement *>(*address);
    ArrayRef<Value> arguments = binder->reading->more->arguments;
    return {binder, unsigned(llvm::find(arguments, argument) - arguments.begin())};
  }
  Statement &unit = *unitHolding(argument.getOwner()->getParentOp());
  Reading &reading = *unit.reading;
  if (std::optional<uintptr_t> number = ArgumentMark::of(argument.getLoc())) {
    SmallVector<Mention, 32> mentions;
    collectMentions(unit, reading.extent(), mentions);
    return mentions[*number];
  }
  if (reading.form)
    return {};
  for (auto [place, value] : reading.extras().assumed)
    if (value == argument)
      return {&unit, place.second};
  return {};
}

} // namespace

Statement *unitHolding(Operation *op) {
  for (; op; op = op->getParentOp())
    if (Statement *unit = UnitMark::statement(op->getLoc()))
      return unit;
  return nullptr;
}

Statement *statementOf(Operation *op) {
  if (Statement *unit = UnitMark::statement(op->getLoc()))
    return unit->reading->first == op ? unit : nullptr;
  std::optional<uintptr_t> number = NestedMark::of(op->getLoc());
  return number ? nestedIn(*unitHolding(op))[*number].first : nullptr;
}

Operation *opOf(Statement &statement) {
  if (statement.reading) {
    statement.reading->fill();
    return statement.reading->first;
  }
  Statement *unit = unitOf(statement);
  return unit ? nestedIn(*unit)[numberIn(*unit, statement)].second : nullptr;
}

void fillHollow(Operation *op) {
  op->walk<WalkOrder::PreOrder>([](Operation *inner) {
    if (Statement *unit = inner->getNumRegions() ? UnitMark::statement(inner->getLoc()) : nullptr)
      unit->reading->fill();
  });
}

bool isCompound(Statement &statement) {
  Statement &unit = *unitOf(statement);
  const Template *form = unit.reading->form.get();
  return form && !form->compounds.empty() &&
         llvm::is_contained(form->compounds, numberIn(unit, statement));
}

std::string ValueName::spelling(StringRef text) const {
  std::string name = slice(text, mention.range()).str();
  return number ? name + "#" + std::to_string(*number) : name;
}

ValueName nameOf(StringRef text, Value value) {
  value = throughViews(value);
  if (auto argument = dyn_cast<BlockArgument>(value))
    return {argumentName(argument)};
  Statement *statement = statementOf(value.getDefiningOp());
  unsigned number = cast<OpResult>(value).getResultNumber();
  for (unsigned index = 0; statement && index < statement->resultNames; ++index) {
    unsigned size = groupSize(text, {statement, index});
    if (number < size)
      return {{statement, index}, size > 1 ? std::optional(number) : std::nullopt};
    number -= size;
  }
  return {};
}

std::string spellingOf(StringRef text, Value value) {
  ValueName name = nameOf(text, value);
  return name ? name.spelling(text) : "";
}

Value valueNamed(StringRef text, Mention definition, unsigned number) {
  auto [statement, index] = definition;
  if (index < statement->resultNames) {
    Operation *op = statement->reading ? statement->reading->first : opOf(*statement);
    if (op && op->getNumResults() == statement->resultNames)
      return number == 0 ? op->getResult(index) : Value();
    if (number >= groupSize(text, definition))
      return {};
    for (unsigned earlier = 0; earlier < index; ++earlier)
      number += groupSize(text, {statement, earlier});
    return op && number < op->getNumResults() ? op->getResult(number) : Value();
  }
  if (number != 0)
    return {};
  if (statement->reading &&
      (statement->reading->isOpened() || statement->kind == Statement::Kind::Label)) {
    ArrayRef<Value> arguments = statement->reading->extras().arguments;
    return index < arguments.size() ? arguments[index] : Value();
  }
  Operation *op =
      opOf(statement->kind == Statement::Kind::Label ? *statement->owner() : *statement);
  if (!op)
    return {};
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (BlockArgument argument : block.getArguments())
        if (argumentName(argument) == definition)
          return argument;
  return {};
}

} // namespace tlsp
