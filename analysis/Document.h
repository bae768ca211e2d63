// One text and all that is known about it.
#pragma once

#include "analysis/ir/Program.h"

namespace tlsp {

/// How a comment addresses this tool.
inline constexpr llvm::StringLiteral kDirective = "tensor-lsp:";

/// Statements, ops and values are good until the next edit.
class Document {
public:
  /// Each edit sweeps over all positions, so beyond this many `apply` reads the text afresh.
  static constexpr size_t kMostSingleEdits = 200;

  /// `text` is at most `kMaxDocumentBytes` long.
  Document(Reader &reader, StringRef text)
      : mlirReader(reader), syntax(text), live(reader, syntax) {}

  Reader &reader() const { return mlirReader; }
  const Tree &tree() const { return syntax; }
  const Text &text() const { return syntax.text(); }
  StringRef str() const { return syntax.str(); }
  Range range() const { return {0, Offset(str().size())}; }
  /// Brings the IR up to date. Call it before using a statement's reading.
  Program &program() {
    live.update();
    return live;
  }
  /// Errors, warnings and notes in the order of the text, less those that a lit test expects.
  Problems problems();
  /// Where `kDirective` occurs, in order, whether in a comment or not.
  ArrayRef<Offset> directives();

  void edit(Range range, StringRef with);
  /// Applies sorted edits that do not overlap, and returns the ones that undo them.
  std::vector<Edit> apply(ArrayRef<Edit> edits);

private:
  Reader &mlirReader;
  Tree syntax;
  Program live;
  std::optional<std::vector<Offset>> knownDirectives;
};

} // namespace tlsp
