// A text and its statements, kept in step under edits.
#pragma once

#include "analysis/syntax/Statement.h"

namespace tlsp {

struct Section {
  Statement *root;
  /// Not empty if this is one step of a pass dump, which may leave out symbols and parents.
  std::string dumpTitle;
  int braceBalance;
};

/// Told of an edit's effect while the old statements still exist.
class TreeObserver {
public:
  virtual ~TreeObserver() = default;
  /// `removed` have just left `body`, where `added` now stand.
  virtual void replaced(Body &body, ArrayRef<Statement *> removed, ArrayRef<Statement *> added) = 0;
  /// The signature of `statement` has changed and its body has not. `outdated` has the old refs.
  virtual void redeclared(Statement &statement, Statement &outdated) = 0;
  /// Every statement is about to go.
  virtual void cleared() = 0;
};

class Tree {
public:
  explicit Tree(StringRef initial) : content(initial) { scanAll(); }

  const Text &text() const { return content; }
  StringRef str() const { return content.str(); }
  ArrayRef<Section> sections() const { return sectionList; }
  const Section &sectionAt(Offset offset) const;
  /// The innermost statement that touches `offset`; a section if there is no other.
  Statement &statementAt(Offset offset) const;
  /// The name that touches `offset`, if any.
  Mention mentionAt(Offset offset) const;
  /// Visits the statements, other than sections, that touch `range`, in the order of the text.
  void forEachStatement(Range range, function_ref<void(Statement &)> visit) const;
  /// Visits the refs to `name` within `range`, in no particular order.
  void forEachMention(NameId name, Range range, function_ref<void(Mention)> visit) const;

  /// Rescans what the edit touched. The result equals a fresh scan of the new text.
  void edit(Range range, StringRef with, TreeObserver &observer);
  void assign(StringRef text, TreeObserver &observer);

private:
  void scanAll();
  Range wholeLines(Range range) const;
  bool rescanSignature(Statement &statement, Offset growth, TreeObserver &observer);
  bool rescan(Body &body, Range damage, int balance, TreeObserver &observer);
  void merge(Body &body, size_t from, size_t to, ArrayRef<Statement *> fresh,
             TreeObserver &observer);

  Text content;
  StatementPool pool;
  std::vector<Section> sectionList;
};

} // namespace tlsp
