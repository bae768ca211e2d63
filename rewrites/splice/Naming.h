// Decides how each value of a draft is spelled.
#pragma once

#include "analysis/Document.h"
#include "analysis/ir/Mapping.h"
#include "rewrites/Draft.h"

namespace tlsp {

/// The value names of one function, shared by the changes that are made to one version of a text,
/// so that no two of them invent the same.
class NamePool {
public:
  explicit NamePool(Statement &function) : function(function) {}

  /// A name like `base` that the function does not mention and `accept` agrees to.
  std::string invent(StringRef base, function_ref<bool(StringRef)> accept);
  /// Notes a name that a change makes visible to the statements below it.
  void expose(StringRef name) { exposed.insert(nameId(name)); }
  bool isExposed(StringRef name) const { return exposed.contains(nameId(name)); }
  /// Notes a name that a change introduces inside a region.
  void noteInner(StringRef name) { inner.insert(nameId(name)); }
  bool isInner(StringRef name) const { return inner.contains(nameId(name)); }

private:
  Statement &function;
  llvm::DenseSet<NameId> mentioned, exposed, inner;
  llvm::StringMap<unsigned> nextSuffix;
};

/// A value that survives keeps its name, and a replacement takes over the old value's, unless the
/// name would now clash. Other values get a readable new one.
class Naming {
public:
  /// `rewritten` are the statements of the slots that will be written anew.
  Naming(Document &document, const Draft &draft, NamePool &pool, ArrayRef<Statement *> rewritten);

  /// Names the values of `ops`, which take the place of `statement`. Call in the order of the text.
  void nameSlot(Statement &statement, ArrayRef<Operation *> ops);

  /// "%r#1". Empty for a value that has no name.
  std::string spelling(Value value) const;
  /// "%a, %b:2" for an op that is printed afresh.
  StringRef resultList(Operation *op) const { return resultLists.find(op)->second; }
  /// The new spelling of a surviving op's result name, which stands for `first` and maybe more.
  StringRef groupName(Value first) const {
    return StringRef(spellings.find(first)->second).split('#').first;
  }
  /// Whether the statements below now see a name that they did not before.
  bool exposedAny() const { return exposed; }

  /// The name that the op's printer suggests for a result or an argument.
  static std::string hintFor(Value value);

private:
  void nameOp(Operation *op, bool atTop);
  void nameResults(Operation *op, bool atTop);
  void nameGroup(ValueRange values, bool grouped, bool atTop);
  ValueName sourceOf(Value value) const;
  bool isFree(StringRef name, Mention source, bool atTop) const;
  bool isRewritten(Mention mention) const;

  Document &document;
  StringRef text;
  const Draft &draft;
  NamePool &pool;
  ArrayRef<Statement *> rewritten;
  Statement *slot = nullptr;
  DenseMap<Value, std::string> spellings;
  DenseMap<Operation *, std::string> resultLists;
  /// The live value that a new one replaces for the rest of the program.
  DenseMap<Value, Value> replaces;
  /// Definitions whose values survive, and the names of those.
  SmallVector<Mention> held;
  llvm::DenseSet<NameId> heldNames;
  /// The names given so far that are visible at the op being named.
  llvm::SetVector<NameId> inScope;
  bool exposed = false;
};

} // namespace tlsp
