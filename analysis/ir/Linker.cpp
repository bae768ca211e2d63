#include "analysis/ir/Linker.h"

#include "analysis/ir/Builder.h"
#include "analysis/ir/Foreign.h"
#include "analysis/ir/Mapping.h"
#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Lexing.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

using Role = Ref::Role;

/// Sets the operands of `live`, a copy of `original`, where that uses an argument of `outside`.
void setOperands(Operation &original, Operation &live, Block &outside, ArrayRef<Value> values,
                 bool nested) {
  for (auto [from, to] : llvm::zip(original.getOpOperands(), live.getOpOperands()))
    if (auto argument = dyn_cast<BlockArgument>(from.get());
        argument && argument.getOwner() == &outside)
      to.set(values[argument.getArgNumber()]);
  if (!nested)
    return;
  for (auto [fromRegion, toRegion] : llvm::zip(original.getRegions(), live.getRegions()))
    for (auto [fromBlock, toBlock] : llvm::zip(fromRegion, toRegion))
      for (auto [from, to] : llvm::zip(fromBlock, toBlock))
        setOperands(from, to, outside, values, nested);
}

/// The innermost op that `test` accepts among those around `statement` and inside `body`.
template <typename Test>
Statement *boundaryBetween(Statement &statement, Body *body, Test test) {
  for (Body *scope = statement.parent; scope != body; scope = scope->owner->parent)
    if (test(scope->owner->reading->first))
      return scope->owner;
  return nullptr;
}

bool isIsolated(Operation *op) { return op->hasTrait<OpTrait::IsIsolatedFromAbove>(); }

Problem undeclared(StringRef text, Mention use) {
  return {use.range(),
          ("use of undeclared SSA value name '" + slice(text, use.range()) + "'").str()};
}

} // namespace

void Linker::dropViews(Reading &reading) {
  if (!reading.more)
    return;
  for (Operation *view : std::exchange(reading.more->views, {})) {
    view->dropAllUses();
    view->erase();
  }
}

/// The nearest definition above. In an opaque op, every name of the header counts as one.
Candidate Linker::resolve(Statement &statement, NameId name) {
  Candidate found = candidateAbove(statement, name);
  while (found && found.mention.ref().role == Role::Header) {
    Statement &owner = *found.mention.statement;
    if (!owner.reading->form)
      break;
    // The first mention may be a use, and a later one an argument of another region.
    MutableArrayRef<Value> arguments = owner.reading->extras().arguments;
    for (unsigned at = found.mention.index; at < arguments.size(); ++at)
      if (arguments[at] && owner.refs[at].name == name &&
          arguments[at].getParentBlock() == entryBlock(*found.body))
        return {{&owner, at}, found.body};
    found = candidateAbove(owner, name);
  }
  return found;
}

Value Linker::valueOf(Candidate definition, unsigned number) {
  auto [statement, index] = definition.mention;
  Reading &reading = *statement->reading;
  if (definition.mention.ref().role == Role::Definition || reading.form) {
    Value value = valueNamed(text, definition.mention, number);
    // In a broken statement, the count of results may be what is half typed.
    bool mayGuess = !value && !reading.form && index < statement->resultNames;
    return mayGuess ? reading.first->getResults().back() : value;
  }

  Reading::Extras &extras = reading.extras();
  Block *block = entryBlock(*definition.body);
  Value &assumed = extras.assumed[{block, index}];
  if (!assumed) {
    MLIRContext *context = &reader.context();
    Type type = statement->symbol() && statement->bodies.size() == 1
                    ? declaredType(reader, text, definition.mention)
                    : NoneType::get(context);
    assumed = block->addArgument(type, UnknownLoc::get(context));
  }
  return assumed;
}

Value Linker::operandFor(Statement &statement, Mention use, unsigned number, Type type,
                         Problems &problems) {
  Reading &reading = *statement.reading;
  Candidate definition = resolve(statement, use.ref().name);
  if (!definition)
    if (Mention later = definitionAround(statement, use.ref().name)) {
      definition = {later, later.statement->parent};
      reading.needsDominance = true;
    }

  Value value = definition ? valueOf(definition, number) : Value();
  if (!definition) {
    problems.push_back(undeclared(text, use));
  } else if (!value) {
    problems.push_back({use.range(), "reference to invalid result number"});
  } else if (Statement *fence = boundaryBetween(statement, definition.body, isIsolated)) {
    problems.push_back(
        {use.range(),
         ("'" + fence->name(text) + "' op using value defined outside the region").str()});
    value = {};
  }
  if (value)
    reading.needsDominance |= !value.getParentRegion()->hasOneBlock();
  if (!type)
    return value;

  if (value) {
    bool isResult = isa<OpResult>(value);
    Reading &source = *definition.mention.statement->reading;
    if (value.getType() == type && !(isResult && (source.flawed || !source.form)))
      return value;
    // One foreign type can have two spellings.
    bool unknown = (isa<NoneType>(value.getType()) && !source.form) ||
                   (holdsForeign(value.getType()) && holdsForeign(type));
    if (value.getType() != type && !unknown)
      problems.push_back(
          {use.range(),
           llvm::formatv(
               "use of value '{0}' expects different type than prior uses: '{1}' vs '{2}'",
               slice(text, use.range()), type, value.getType()),
           Problem::Level::Error,
           {{definition.mention.range(), "prior use here"}}});
  }

  Operation *view = ViewOp::make(reading.first->getLoc(), value, type);
  OpBuilder builder(reading.first);
  if (value && isa<OpResult>(value))
    builder.setInsertionPointAfter(definition.mention.statement->reading->last);
  else if (value)
    builder.setInsertionPointToStart(value.getParentBlock());
  reading.extras().views.push_back(builder.insert(view));
  return view->getResult(0);
}

void Linker::checkUnique(Statement &statement, Mention definition, Problems &problems) {
  const Ref &ref = definition.ref();
  Candidate other = resolve(statement, ref.name);
  if (!other && definition.statement == &statement && definition.index < statement.resultNames)
    for (unsigned index = 0; index < definition.index; ++index)
      if (!statement.reading->form && statement.refs[index].name == ref.name)
        other = {{&statement, index}, statement.parent};
  // An unknown op may start a new scope of names, and so do isolated ops other than functions.
  auto mayShadow = [](Operation *op) {
    return isOpaque(op) || (isIsolated(op) && !isa<SymbolOpInterface>(op));
  };
  if (!other || boundaryBetween(statement, other.body, mayShadow) ||
      (other.mention.ref().role == Role::Header && !other.mention.statement->reading->form))
    return;
  StringRef name = slice(text, definition.range());
  problems.push_back({definition.range(),
                      ref.sigil == '%'
                          ? ("redefinition of SSA value '" + name + "'").str()
                          : ("redefinition of " + Twine(ref.sigil == '#' ? "attribute" : "type") +
                             " alias id '" + name.drop_front() + "'")
                                .str(),
                      Problem::Level::Error,
                      {{other.mention.range(), "previously defined here"}}});
}

void Linker::checkLocation(Statement &statement, Mention alias, Problems &problems) {
  std::optional<Attribute> value = aliasValue(statement, alias.ref());
  if (!value)
    problems.push_back({alias.range(), "operation location alias was never defined"});
  else if (*value && !isa<LocationAttr>(*value))
    problems.push_back(
        {alias.range(), llvm::formatv("expected location, but found '{0}'", *value)});
}

void Linker::linkOpaque(Statement &statement, Problems &problems) {
  values.clear();
  // A name may be bound by the op itself unless the op plainly has no region.
  bool onlyUses = statement.bodies.empty() &&
                  !slice(text, statement.range()).rtrim().ends_with("}") &&
                  statement.owner()->parent;
  for (auto [index, ref] : llvm::enumerate(statement.refs)) {
    if (ref.sigil != '%' || ref.role == Role::Definition ||
        (ref.role == Role::Header && statement.symbol()))
      continue;
    Mention use{&statement, unsigned(index)};
    auto [number, end] = resultNumber(text, use.range().end);
    Problems found;
    if (Value value = operandFor(statement, use, number, Type(), found))
      values.push_back(value);
    else if (onlyUses && charAt(text, skipTrivia(text, end)) != '=')
      llvm::append_range(problems, found);
  }
  statement.reading->first->setOperands(values);
}

void Linker::link(Statement &statement, Problems &problems) {
  Reading &reading = *statement.reading;
  dropViews(reading);
  reading.needsDominance = false;
  if (statement.kind == Statement::Kind::Alias && !statement.refs.empty())
    checkUnique(statement, {&statement, 0}, problems);
  if (statement.kind != Statement::Kind::Op)
    return;
  for (unsigned index = 0; index < statement.resultNames; ++index)
    checkUnique(statement, {&statement, index}, problems);
  if (!reading.form)
    return linkOpaque(statement, problems);

  const Template &form = *reading.form;
  collectMentions(statement, reading.extent(), mentions);
  values.clear();
  for (auto [free, argument] : llvm::zip(form.freeValues, form.ops().getArguments()))
    values.push_back(operandFor(statement, mentions[free.mention], free.resultNumber,
                                argument.getType(), problems));
  for (auto [original, live] : llvm::zip(form.ops(), reading.ops()))
    setOperands(original, live, form.ops(), values, form.capturesValues && !reading.isOpened());
  reading.needsDominance |= form.usesOwnResult;

  if (reading.first->isRegistered())
    for (unsigned name : form.innerNames)
      checkUnique(statement, mentions[name], problems);
  for (Mention mention : mentions)
    if (mention.ref().role == Role::Location)
      checkLocation(statement, mention, problems);
}

} // namespace tlsp
