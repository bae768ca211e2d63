// A small text made for MLIR's parser from parts of a document, and the way back from it.
#pragma once

#include "analysis/Problem.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/IR/Operation.h"

namespace tlsp {

/// Loads the dialect through which snippets talk to us.
void loadSnippetDialect(MLIRContext &context);

/// The range of the token that starts at `offset`.
Range tokenAt(StringRef text, Offset offset);

/// A diagnostic's text, cut short if it quotes something huge.
std::string messageOf(const Diagnostic &diagnostic);

class Snippet {
public:
  /// What the parser made of the snippet. Values that it uses and does not define are the results
  /// of detached ops, which die when the callback returns.
  struct Parsed {
    Region &region;
    /// Null if the text has no braces, and so nothing inside it that needs to be found again.
    const AsmParserState *state;
    /// The document's offset for a place in the snippet.
    function_ref<Offset(SMLoc)> offsetOf;
    function_ref<Offset(Location)> offsetOfLocation;
  };

  /// Errors are reported within `home`, a range of `document`.
  Snippet(MLIRContext &context, StringRef document, Range home)
      : context(context), document(document), home(home) {}

  /// Defines an alias, without its value being parsed again. A type is given as a `TypeAttr`.
  void defineAlias(StringRef name, Attribute value);
  void copy(Range range);
  void write(StringRef text);
  /// Writes what parses as `dense_resource<name>`. The real thing would be renamed to `name_1` the
  /// second time that a context sees it.
  void writeResource(StringRef name);

  /// Parses the text as the ops of one region.
  bool parseOps(StringRef defaultDialect, Problems &problems, function_ref<void(Parsed)> take);
  /// Parses the text as the definition of the alias `name`. Null on failure.
  Attribute parseAlias(StringRef name, Problems &problems);
  /// Parses the type that the text starts with. Null on failure.
  Type parseLeadingType();
  /// Parses the text as a file of its own, for its problems only.
  void parseFile(Problems &problems);

private:
  friend struct SnippetHooks;
  struct Piece {
    size_t start;
    Range source;
  };

  void run(StringRef before, StringRef after, Problems &problems);

  MLIRContext &context;
  StringRef document;
  Range home;
  std::string prelude, text;
  SmallVector<Piece, 2> pieces;
  /// What `#tlsp_read<N>` and `!tlsp_read<N>` stand for.
  SmallVector<Attribute> injected;
  StringRef defaultDialect;
  function_ref<void(Parsed)> takeOps;
  function_ref<void(Region &, SMLoc)> regionHook;
  Attribute taken;
  bool finished = false;
};

} // namespace tlsp
