#include "rewrites/splice/Change.h"

#include "analysis/ir/Mapping.h"
#include "analysis/ir/Placeholders.h"
#include "rewrites/common/Ops.h"
#include "rewrites/splice/Layout.h"

namespace tlsp {
namespace {

int countUses(Value value) {
  int count = 0;
  for (Operation *user : value.getUsers())
    count += isa<ViewOp>(user) ? countUses(user->getResult(0)) : 1;
  return count;
}

/// `claims` lead from the end of each claim to its start.
bool isClaimed(const std::map<Offset, Offset> &claims, Range range) {
  // A batch is asked about statements in the order of the text.
  if (claims.empty() || claims.rbegin()->first <= range.begin)
    return false;
  return claims.upper_bound(range.begin)->second < range.end;
}

Statement *producerOf(Value value) {
  Operation *producer = value.getDefiningOp();
  return producer && !isa<ViewOp>(producer) ? statementOf(producer) : nullptr;
}

} // namespace

void Change::sumUses() {
  llvm::SmallMapVector<Value, int, 8> sums;
  for (auto [value, more] : uses)
    sums[value] += more;
  uses.clear();
  llvm::copy_if(sums, std::back_inserter(uses), [](auto sum) { return sum.second != 0; });
}

std::vector<Edit> editsWithCleanUp(Document &document, ArrayRef<Change> changes) {
  std::vector<Edit> edits;
  DenseMap<Value, int> growth;
  SmallVector<Value> released;
  for (const Change &change : changes) {
    llvm::append_range(edits, change.edits);
    for (auto [value, more] : change.uses) {
      growth[value] += more;
      if (more < 0)
        released.push_back(value);
    }
  }

  DenseMap<Value, int> before;
  auto isUnused = [&](Value value) {
    auto [known, isNew] = before.try_emplace(value);
    if (isNew)
      known->second = countUses(value);
    return known->second + growth.lookup(value) <= 0;
  };
  std::map<Offset, Offset> claims;
  for (const Change &change : released.empty() ? ArrayRef<Change>() : changes)
    for (Range claim : change.claims)
      claims[claim.end] = claim.begin;

  while (!released.empty()) {
    Value value = released.pop_back_val();
    Operation *producer = value.getDefiningOp();
    Statement *statement = producerOf(value);
    if (!statement || !llvm::all_of(producer->getResults(), isUnused) ||
        isClaimed(claims, statement->range()))
      continue;
    fillHollow(producer);
    if (!(producer->isRegistered() ? isRemovable(producer) : isEffectFree(producer)) ||
        isCompound(*statement) || !isSound(*statement))
      continue;
    claims[statement->end()] = statement->begin();
    edits.push_back(replaceStatement(document.text(), *statement, {}, {}));
    producer->walk([&](Operation *user) {
      if (isa<ViewOp>(user))
        return;
      for (Value operand : user->getOperands()) {
        --growth[released.emplace_back(throughViews(operand))];
      }
    });
  }
  llvm::sort(edits, [](const Edit &a, const Edit &b) { return a.range < b.range; });
  return edits;
}

bool Batch::isFree(Range range) const { return !isClaimed(claims, range); }

bool Batch::add(Change change) {
  for (Range claim : change.claims) {
    auto released = releasedProducers.lower_bound(claim.begin);
    if (!isFree(claim) || (released != releasedProducers.end() && *released < claim.end))
      return false;
  }
  if (llvm::any_of(change.lost, [&](Value value) { return named.contains(value); }))
    return false;
  // A producer that is rewritten in the same batch would not be seen to have become unused.
  SmallVector<Offset> released;
  for (auto [value, more] : change.uses) {
    Statement *producer = more < 0 ? producerOf(value) : nullptr;
    if (lost.contains(value) || (producer && !isFree(producer->range())))
      return false;
    if (producer)
      released.push_back(producer->begin());
  }

  releasedProducers.insert(released.begin(), released.end());
  for (Range claim : change.claims)
    claims.emplace_hint(claims.end(), claim.end, claim.begin);
  for (auto [value, more] : change.uses)
    if (more > 0)
      named.insert(value);
  lost.insert_range(change.lost);
  members.push_back(std::move(change));
  return true;
}

} // namespace tlsp
