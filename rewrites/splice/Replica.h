// A model repeats a few hundred statements thousands of times. A local rule's change to one of them
// is its change to all, with other value names.
#pragma once

#include "rewrites/Engine.h"

namespace tlsp {

/// For one version of a document, visited in the order of the text.
class Replicas {
public:
  explicit Replicas(Document &document) : document(document) {}

  /// Remembers the change, if it stays within its statement and only reuses the names there.
  void learn(const Rule &rule, Statement &statement, const Change &change);
  std::optional<Change> replicate(const Rule &rule, Statement &statement);

private:
  struct Model {
    /// The new text: each piece is followed by the name of the old statement's mention.
    SmallVector<std::pair<std::string, std::optional<unsigned>>> pieces;
    /// By the number of an operand, how many more uses its value will have.
    SmallVector<std::pair<unsigned, int>> uses;
    bool settles = false;
  };
  std::optional<uint64_t> keyOf(const Rule &rule, Statement &statement) const;

  Document &document;
  DenseMap<uint64_t, Model> models;
  SmallVector<Mention, 32> mentions;
};

} // namespace tlsp
