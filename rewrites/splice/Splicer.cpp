#include "rewrites/splice/Splicer.h"

#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Lexing.h"
#include "analysis/syntax/Scopes.h"
#include "rewrites/splice/Layout.h"
#include "rewrites/splice/Likeness.h"
#include "rewrites/splice/Writer.h"

namespace tlsp {
namespace {

struct Rewritten {
  size_t slot;
  Statement *statement;
  SmallVector<Operation *> ops;
};

/// Where the new `%c0 = arith.constant 0` would repeat one that is in sight, uses that one.
void reuseConstants(StringRef text, Draft &draft) {
  Operation *place = draft.slots().back().original;
  Statement &first = *statementOf(place);
  SmallVector<Operation *> constants;
  for (Operation *top : draft.contents(draft.slots().size() - 1))
    top->walk([&](Operation *op) {
      if (op->hasTrait<OpTrait::ConstantLike>() && !draft.original(op) &&
          !draft.nameSource(op->getResult(0)) &&
          !llvm::is_contained(op->getUsers(), draft.slots().back().fence))
        constants.push_back(op);
    });
  for (Operation *op : constants) {
    Mention definition = visibleDefinition(*first.parent, first.begin(),
                                           nameId("%" + Naming::hintFor(op->getResult(0))));
    Value live = definition ? valueNamed(text, definition) : Value();
    Operation *existing = live ? live.getDefiningOp() : nullptr;
    if (!existing || existing->getName() != op->getName() ||
        live.getType() != op->getResult(0).getType() ||
        existing->getAttrDictionary() != op->getAttrDictionary() ||
        !existing->getBlock()->isEntryBlock())
      continue;
    bool inReach = true;
    for (Operation *up = place; up->getParentRegion() != existing->getParentRegion() && inReach;)
      inReach = (up = up->getParentOp()) && !isOpaque(up) &&
                !up->hasTrait<OpTrait::IsIsolatedFromAbove>();
    for (Operation *up = op->getParentOp(); up->getParentOp(); up = up->getParentOp())
      inReach &= !isOpaque(up) && !up->hasTrait<OpTrait::IsIsolatedFromAbove>();
    if (inReach && llvm::none_of(draft.slots(), [&](auto &slot) {
          return slot.original == existing && draft.contents(&slot - draft.slots().data()).empty();
        }))
      draft.rewriter().replaceOp(op, draft.import(live));
  }
}

bool isInside(ArrayRef<Rewritten> rewritten, Range range) {
  return llvm::any_of(
      rewritten, [&](const Rewritten &each) { return each.statement->range().contains(range); });
}

void collectUsers(Value value, llvm::SetVector<Statement *> &users) {
  for (Operation *user : value.getUsers()) {
    if (isa<ViewOp>(user)) {
      collectUsers(user->getResult(0), users);
      continue;
    }
    Statement *statement = statementOf(user);
    users.insert(statement ? statement : unitHolding(user));
  }
}

/// Respells the uses of `live` outside the rewritten statements. `target` is where the new spelling
/// is defined, unless that is in the new text.
llvm::Error renameUses(Document &document, ArrayRef<Rewritten> rewritten, Value live,
                       StringRef spelling, Mention target, Change &change) {
  StringRef text = document.str();
  ValueName name = nameOf(text, live);
  llvm::SetVector<Statement *> users;
  collectUsers(live, users);
  llvm::DenseSet<Offset> seen;
  Statement *obstacle = nullptr;
  for (Statement *user : users)
    user->forEachMention([&](Mention use) {
      auto [number, end] = resultNumber(text, use.range().end);
      if (use.ref().name != name.mention.ref().name || number != name.number.value_or(0) ||
          isInside(rewritten, use.range()) || definitionOf(document.tree(), use) != name.mention ||
          !seen.insert(use.range().begin).second)
        return;
      // An unknown op may bind this name anew, or hide the new one.
      Statement &holder = *use.statement;
      bool mayBind =
          use.ref().role == Ref::Role::Header && isOpaque(opOf(holder)) && use.range().end == end &&
          StringRef(":=").contains(charAt(text, skipTrivia(text, end))) &&
          llvm::count_if(referencesTo(document.tree(), name.mention),
                         [&](Mention m) { return holder.range().contains(m.range()); }) > 1;
      Mention visible =
          visibleDefinition(*holder.parent, holder.begin(), nameId(spelling.split('#').first));
      if (mayBind || (visible && visible != target && !isInside(rewritten, visible.range())))
        obstacle = &holder;
      change.claims.push_back({use.range().begin, end});
      change.edits.push_back({change.claims.back(), spelling.str()});
    });
  if (obstacle)
    return refusal("`" + obstacle->name(text) + "` may give `" + name.spelling(text) + "` or `" +
                   spelling + "` another meaning");
  return llvm::Error::success();
}

/// Counts what the old and the new text take from outside, and checks that each name is in sight.
llvm::Error countUses(Document &document, const Draft &draft, ArrayRef<Rewritten> rewritten,
                      Change &change) {
  StringRef text = document.str();
  auto count = [&](Operation *top, int sign, function_ref<Value(Value)> liveOf) {
    top->walk([&](Operation *op) {
      for (Value operand : isa<ViewOp>(op) ? ValueRange() : op->getOperands())
        if (Value live = liveOf(throughViews(operand)))
          if (ValueName name = nameOf(text, live);
              name && !isInside(rewritten, name.mention.range()))
            change.addUses(throughViews(live), sign);
    });
  };
  for (const Rewritten &each : rewritten) {
    llvm::SmallPtrSet<Value, 8> usedBefore;
    count(draft.slots()[each.slot].original, -1,
          [&](Value value) { return *usedBefore.insert(value).first; });
    Value hidden;
    for (Operation *op : each.ops)
      count(op, +1, [&](Value value) {
        Value live = draft.original(value);
        if (!live || usedBefore.contains(throughViews(live)))
          return live;
        ValueName name = nameOf(text, live);
        Mention visible = name ? visibleDefinition(*each.statement->parent, each.statement->begin(),
                                                   name.mention.ref().name)
                               : Mention();
        if (name && visible != name.mention && !isInside(rewritten, name.mention.range()) &&
            visible != definitionOf(document.tree(), name.mention))
          hidden = live;
        return live;
      });
    if (hidden)
      return refusal("`" + spellingOf(text, hidden) + "` cannot be named here");
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Change> Splicer::splice(Draft &draft) {
  StringRef text = document.str();
  draft.dropUnusedNewOps();
  if (statementOf(draft.slots().back().original))
    reuseConstants(text, draft);

  SmallVector<Rewritten> rewritten;
  SmallVector<Statement *> sources, statements;
  for (auto [index, slot] : llvm::enumerate(draft.slots())) {
    Statement *statement = statementOf(slot.original);
    SmallVector<Operation *> ops = draft.contents(index);
    if (statement)
      sources.insert(sources.begin(), statement);
    if (ops.size() == 1 && draft.original(ops[0]) == slot.original && isUntouched(draft, ops[0]))
      continue;
    bool compound = !statement;
    if (statement)
      statement->walk([&](Statement &inner) { compound |= isCompound(inner); });
    if (compound)
      return refusal("two ops share the text of one statement; put each on its own line");
    llvm::erase_if(ops, llvm::IsaPred<ViewOp>);
    rewritten.push_back({index, statement, std::move(ops)});
    statements.push_back(statement);
  }
  llvm::sort(rewritten,
             [](auto &a, auto &b) { return a.statement->begin() < b.statement->begin(); });

  Change change;
  Statement &target = *statementOf(draft.target());
  Statement *scope = enclosingFunction(text, target);
  scope = scope ? scope : &target.section();
  Naming naming(document, draft, names.try_emplace(scope, *scope).first->second, statements);
  for (const Rewritten &each : rewritten)
    naming.nameSlot(*each.statement, each.ops);
  change.touchesNames = naming.exposedAny();
  for (const Rewritten &each : rewritten) {
    Writer writer(document, draft, naming, scratch, *each.statement, sources);
    auto written =
        llvm::map_to_vector(each.ops, [&](Operation *op) { return writer.writeTop(op); });
    if (!writer.failure().empty())
      return refusal(writer.failure());
    change.claims.push_back(each.statement->range());
    Edit edit = replaceStatement(document.text(), *each.statement, written, writer.keptComments());
    if (edit.range.size() || !edit.text.empty())
      change.edits.push_back(std::move(edit));
    const Draft::Slot &slot = draft.slots()[each.slot];
    for (Value result : slot.original->getResults())
      if (!llvm::is_contained(slot.kept, result))
        change.lost.push_back(result);
  }
  if (llvm::Error error = countUses(document, draft, rewritten, change))
    return error;

  for (const Draft::Slot &slot : draft.slots())
    for (auto [live, value] : llvm::zip(slot.kept, slot.fence->getOperands())) {
      std::string spelling = naming.spelling(value);
      if (spelling == spellingOf(text, live))
        continue;
      Value successor = draft.original(throughViews(value));
      Mention target = successor ? nameOf(text, successor).mention : Mention();
      if (spelling.empty())
        return refusal("the replacement has no name");
      size_t before = change.edits.size();
      if (llvm::Error error =
              renameUses(document, rewritten, live, spelling,
                         target ? definitionOf(document.tree(), target) : target, change))
        return error;
      int moved = change.edits.size() - before;
      change.touchesNames = true;
      change.lost.push_back(live);
      if (!isInside(rewritten, nameOf(text, live).mention.range()))
        change.addUses(live, -moved);
      if (target && !isInside(rewritten, target.range()))
        change.addUses(throughViews(successor), moved);
    }
  change.sumUses();
  if (change.edits.empty())
    return refusal("the text would stay as it is");
  llvm::sort(change.edits, [](const Edit &a, const Edit &b) { return a.range < b.range; });
  return change;
}

} // namespace tlsp
