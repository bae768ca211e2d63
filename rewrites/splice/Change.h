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
  /// For each live value that the old or the new text names, how many more uses it will have.
  llvm::SmallMapVector<Value, int, 4> uses;
  /// Live values that will no longer go by their names.
  SmallVector<Value, 1> lost;
  /// The change gives new names to values, or edits the users of one.
  bool touchesNames = false;
};

/// Why an action is not carried out, in words for the user.
inline llvm::Error refusal(const Twine &reason) { return llvm::createStringError(reason); }

/// The edits of changes that do not conflict, together with the removal of every producer that
/// they leave unused. Sorted.
std::vector<Edit> editsWithCleanUp(Document &document, ArrayRef<Change> changes);

/// Gathers changes that can all be made at once, though each was worked out for the same text.
class Batch {
public:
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
