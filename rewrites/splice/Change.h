// A rewrite as text, and what it does to the values around it.
#pragma once

#include "analysis/Document.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Error.h"

#include <map>
#include <set>

namespace tlsp {

struct Change {
  /// Sorted. Producers that the change leaves unused are not yet removed.
  std::vector<Edit> edits;
  /// The text that the change depends on, which no other may touch at the same time.
  SmallVector<Range, 1> claims;
  /// Live values, and how many more uses they will have.
  SmallVector<std::pair<Value, int>, 2> uses;
  /// Live values that will no longer go by their names.
  SmallVector<Value, 1> lost;
  /// The statements below see a new name, or are edited to use another.
  bool touchesNames = false;
  /// The new ops are known to be valid, and no rule of those asked about applies to them.
  bool settles = false;

  void addUses(Value value, int more) { uses.emplace_back(value, more); }
  /// Leaves one entry in `uses` for each value whose count changes.
  void sumUses();
};

/// Why an action is not carried out, in words for the user.
inline llvm::Error refusal(const Twine &reason) { return llvm::createStringError(reason); }

/// The edits of changes that do not conflict, together with the removal of every producer that
/// they leave unused. Sorted.
std::vector<Edit> editsWithCleanUp(Document &document, ArrayRef<Change> changes);

/// Gathers changes that can all be made at once, though each was worked out for the same text.
class Batch {
public:
  explicit Batch(size_t most) { members.reserve(most); }

  /// Whether `range` is free of claims.
  bool isFree(Range range) const;
  /// Takes the change, unless it conflicts with one that is in the batch.
  bool add(Change change);
  ArrayRef<Change> changes() const { return members; }

private:
  std::vector<Change> members;
  /// From the end of each claim to its start.
  std::map<Offset, Offset> claims;
  llvm::DenseSet<Value> named, lost;
  std::set<Offset> releasedProducers;
};

} // namespace tlsp
