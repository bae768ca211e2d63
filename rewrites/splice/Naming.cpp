#include "rewrites/splice/Naming.h"

#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Lexing.h"
#include "analysis/syntax/Scopes.h"
#include "mlir/IR/OpImplementation.h"

namespace tlsp {
namespace {

std::string withSuffix(StringRef base, unsigned suffix) {
  return suffix ? (base + "_" + Twine(suffix)).str() : base.str();
}

/// A name that takes a suffix: `%12_1` would not be one.
std::string asBase(StringRef hint) {
  hint.consume_front("%");
  std::string base = hint.empty() || llvm::isDigit(hint[0]) ? "%v" : "%";
  for (char c : hint)
    base += isWordChar(c) || c == '-' ? c : '_';
  return base;
}

} // namespace

std::string NamePool::invent(StringRef base, function_ref<bool(StringRef)> accept) {
  if (mentioned.empty())
    function.forEachMention([&](Mention mention) { mentioned.insert(mention.ref().name); });
  for (unsigned &suffix = nextSuffix[base];;) {
    std::string name = withSuffix(base, suffix++);
    if (!isInner(name) && accept(name) && mentioned.insert(nameId(name)).second)
      return name;
  }
}

Naming::Naming(Document &document, const Draft &draft, NamePool &pool,
               ArrayRef<Statement *> rewritten)
    : document(document), text(document.str()), draft(draft), pool(pool), rewritten(rewritten) {
  auto hold = [&](ValueRange values) {
    for (Value value : values)
      if (Value live = draft.original(value))
        if (ValueName name = nameOf(text, live); name && isRewritten(name.mention)) {
          held.push_back(name.mention);
          heldNames.insert(name.mention.ref().name);
        }
  };
  for (auto [index, each] : llvm::enumerate(draft.slots())) {
    for (auto [value, live] : llvm::zip(each.fence->getOperands(), each.kept))
      replaces.try_emplace(value, live);
    if (!llvm::is_contained(rewritten, statementOf(each.original)))
      continue;
    for (Operation *top : draft.contents(index))
      top->walk([&](Operation *op) {
        if (!isa<ViewOp>(op))
          hold(op->getResults());
        for (Region &region : op->getRegions())
          for (Block &block : region)
            hold(block.getArguments());
      });
  }
}

std::string Naming::hintFor(Value value) {
  std::string hint;
  auto take = [&](Value named, StringRef name) {
    if (named == value)
      hint = name;
  };
  Operation *producer = value.getDefiningOp();
  if (auto op = dyn_cast<OpAsmOpInterface>(producer ? producer
                                                    : value.getParentRegion()->getParentOp())) {
    if (producer)
      op.getAsmResultNames(take);
    else
      op.getAsmBlockArgumentNames(*value.getParentRegion(), take);
  }
  if (hint.empty())
    return producer ? producer->getName().getStringRef().rsplit('.').second.str() : "arg";
  return hint;
}

bool Naming::isRewritten(Mention mention) const {
  return llvm::any_of(rewritten,
                      [&](Statement *s) { return s->range().contains(mention.range()); });
}

ValueName Naming::sourceOf(Value value) const {
  if (Value live = draft.original(value))
    return nameOf(text, live);
  for (Value live : {replaces.lookup(value), draft.nameSource(value)})
    if (ValueName name = live ? nameOf(text, live) : ValueName();
        name && isRewritten(name.mention) && !llvm::is_contained(held, name.mention))
      return name;
  return {};
}

/// `source` is where the name was defined before, if it is an old one.
bool Naming::isFree(StringRef name, Mention source, bool atTop) const {
  NameId id = nameId(name);
  if (inScope.contains(id))
    return false;
  if (source && source.statement == slot && source.index < slot->resultNames)
    return true;
  Mention above = visibleDefinition(*slot->parent, slot->begin(), id);
  if (pool.isExposed(name) || (above && !isRewritten(above)))
    return false;
  if (!atTop || !source)
    return true;
  // The name comes out of a region, or up from a later statement, and now reaches further.
  bool clashes = pool.isInner(name);
  document.tree().forEachMention(id, {slot->end(), slot->parent->range().end},
                                 [&](Mention mention) {
                                   Mention definition = definitionOf(document.tree(), mention);
                                   clashes |= !definition || !isRewritten(definition);
                                 });
  return !clashes;
}

void Naming::nameGroup(ValueRange values, bool grouped, bool atTop) {
  ValueName source;
  for (Value value : values)
    source = source ? source : sourceOf(value);
  std::string name = source ? slice(text, source.mention.range()).str() : "";
  if (!source || !isFree(name, source.mention, atTop)) {
    StringRef suggested = draft.suggestedName(values[0]);
    std::string base = asBase(!suggested.empty()                  ? suggested.str()
                              : source && !llvm::isDigit(name[1]) ? name
                                                                  : hintFor(values[0]));
    auto accept = [&](StringRef each) {
      return !heldNames.contains(nameId(each)) && isFree(each, {}, atTop);
    };
    if (atTop) {
      name = pool.invent(base, accept);
    } else {
      for (unsigned suffix = 0; !accept(name = withSuffix(base, suffix)); ++suffix) {
      }
      pool.noteInner(name);
    }
  }
  if (atTop && (!source || source.mention.statement != slot ||
                name != slice(text, source.mention.range()))) {
    pool.expose(name);
    exposed = true;
  }
  inScope.insert(nameId(name));
  for (auto [number, value] : llvm::enumerate(values))
    spellings[value] = grouped ? name + "#" + std::to_string(number) : name;
}

void Naming::nameResults(Operation *op, bool atTop) {
  SmallVector<std::string> list;
  for (ValueRange rest = op->getResults(); !rest.empty();) {
    // Results stay in one group if they come from one, or are all new.
    ValueName first = sourceOf(rest[0]);
    size_t size = 1;
    while (size < rest.size() && sourceOf(rest[size]).mention == first.mention &&
           draft.suggestedName(rest[size]).empty())
      ++size;
    // An op whose results were never named stays so while nothing uses them.
    if (!first && draft.original(op) && op->use_empty())
      break;
    nameGroup(rest.take_front(size), size > 1, atTop);
    list.push_back(groupName(rest[0]).str() + (size > 1 ? ":" + std::to_string(size) : ""));
    rest = rest.drop_front(size);
  }
  resultLists[op] = llvm::join(list, ", ");
}

void Naming::nameOp(Operation *op, bool atTop) {
  if (isa<ViewOp>(op))
    return;
  for (Region &region : op->getRegions()) {
    size_t outer = inScope.size();
    for (Block &block : region) {
      // What an opaque op's header binds is beyond us, so those names stay as they are.
      for (Value argument : block.getArguments())
        if (!isOpaque(op))
          nameGroup(argument, /*grouped=*/false, /*atTop=*/false);
      for (Operation &inner : block)
        nameOp(&inner, /*atTop=*/false);
    }
    while (inScope.size() > outer)
      inScope.pop_back();
  }
  nameResults(op, atTop);
}

void Naming::nameSlot(Statement &statement, ArrayRef<Operation *> ops) {
  slot = &statement;
  for (Operation *op : ops)
    nameOp(op, /*atTop=*/true);
}

std::string Naming::spelling(Value value) const {
  value = throughViews(value);
  if (auto given = spellings.find(value); given != spellings.end())
    return given->second;
  Value live = draft.original(value);
  return live ? spellingOf(text, live) : "";
}

} // namespace tlsp
