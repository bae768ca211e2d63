// Which definition a name refers to, from the text alone.
#pragma once

#include "analysis/syntax/Tree.h"

namespace tlsp {

/// What may define a name, and the body in which it would be visible.
struct Candidate {
  Mention mention;
  Body *body = nullptr;
  explicit operator bool() const { return bool(mention); }
};

/// The nearest thing above `offset` in `body`, or around it, that may define `name`: a
/// definition, or a `Header` ref of an enclosing statement. In the second case, if that ref turns
/// out to be a use, search on from its statement.
Candidate candidateAbove(Body &body, Offset offset, NameId name);
inline Candidate candidateAbove(Statement &statement, NameId name) {
  return candidateAbove(*statement.parent, statement.begin(), name);
}

/// The first definition of `name` in `statement`'s body or around it, wherever it stands: what a
/// forward reference, a block or a symbol refers to.
Mention definitionAround(Statement &statement, NameId name);

/// The definition that `name` would refer to if it were used at `offset` in `body`.
Mention visibleDefinition(Body &body, Offset offset, NameId name);

/// The definition that `mention` refers to, which may be itself; none if the name is undefined.
Mention definitionOf(const Tree &tree, Mention mention);

/// Every mention that refers to `definition`, itself included, in the order of the text.
std::vector<Mention> referencesTo(const Tree &tree, Mention definition);

/// Visits the definitions with this sigil that can be named at `offset` in `body`, the nearest
/// first, for as long as `visit` returns true.
void forEachVisible(Body &body, Offset offset, char sigil, function_ref<bool(Mention)> visit);

/// How many results the name stands for: the 2 of `%r:2`.
unsigned groupSize(StringRef text, Mention result);

/// The nearest enclosing statement that defines a symbol and is no module, or null.
Statement *enclosingFunction(StringRef text, Statement &statement);

} // namespace tlsp
