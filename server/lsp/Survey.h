// Looks for suggestions a little at a time, so that a keystroke never waits for it.
#pragma once

#include "rewrites/Engine.h"

namespace tlsp {

struct Suggestion {
  Finding finding;
  /// The statement, up to its first region. An edit there outdates the suggestion.
  Range header;
};

/// Good until the document's statements change.
class Survey {
public:
  /// Everything in the document.
  Survey(Document &document, ArrayRef<const Rule *> rules);
  /// What is nearest to `focus`, up to a number that an editor can take on every keystroke.
  Survey(Document &document, ArrayRef<const Rule *> rules, Offset focus);

  /// Looks at the next few statements. Returns whether there are more.
  bool advance(Engine &engine);
  bool isDone() const { return next == statements.size() || found.size() >= limit; }

  /// Once it is done: in the order of the text.
  std::vector<Suggestion> &suggestions() { return found; }
  /// Once it is done: the part of the text that it has looked at.
  Range covered() const { return seen; }

private:
  Document *document;
  SmallVector<const Rule *> rules;
  std::vector<Statement *> statements;
  size_t next = 0, limit = SIZE_MAX;
  Range seen;
  std::vector<Suggestion> found;
};

} // namespace tlsp
