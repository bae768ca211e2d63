// Hands single statements to MLIR's parser, and remembers what it made of them.
#pragma once

#include "analysis/ir/Template.h"
#include "llvm/ADT/StringSet.h"

namespace tlsp {

/// An alias's value; a type is a `TypeAttr`. None if it is undefined, null if it is broken.
using AliasLookup = function_ref<std::optional<Attribute>(const Ref &)>;

/// One statement, and what its meaning depends on.
struct Source {
  StringRef text;
  Statement &statement;
  AliasLookup alias;
  StringRef defaultDialect = {};
};

/// How much of a statement is parsed.
enum class Extent {
  Whole,
  /// Without the ops in its bodies. A stub holds the place of each block.
  Shell,
};

/// The mentions in that part of the statement, in the order of the text.
void collectMentions(Statement &statement, Extent extent, SmallVectorImpl<Mention> &mentions);

/// Owns the MLIR context. One reader serves all documents of a process.
class Reader {
public:
  /// Knows every dialect that MLIR ships, and those in `extra`.
  explicit Reader(const DialectRegistry &extra = DialectRegistry());
  ~Reader();

  MLIRContext &context() { return mlirContext; }
  bool knowsDialect(StringRef name) const { return dialects.contains(name); }
  /// Whether the op, named with its dialect, comes from a dialect or extension that we lack.
  bool isForeign(StringRef opName);

  /// Null on failure, which `problems` explains unless something foreign is to blame. `mentions`
  /// are those of `collectMentions`.
  std::shared_ptr<Template> read(const Source &source, Extent extent, ArrayRef<Mention> mentions,
                                 Problems &problems);
  /// The value of an alias definition, or null.
  Attribute readAlias(const Source &source, Problems &problems);
  /// Checks a `{-# ... #-}` block, of whose blobs it reads only the start.
  void readMetadata(const Source &source, Problems &problems);
  /// The type that starts at `offset` in the statement, or null.
  Type readType(const Source &source, Offset offset);

private:
  using Key = std::pair<uint64_t, uint64_t>;
  struct Part;

  std::optional<Key> keyOf(const Source &source, ArrayRef<Part> parts, ArrayRef<Mention> mentions);
  bool fill(Snippet &snippet, const Source &source, ArrayRef<Part> parts,
            ArrayRef<Mention> mentions);
  void explain(const Source &source, bool mentionsForeign, Problems &problems);
  void remember(Key key, std::shared_ptr<Template> form);

  MLIRContext mlirContext;
  llvm::StringSet<> dialects;
  DenseMap<Key, std::shared_ptr<Template>> templates;
  size_t sweepAt = 4096;
  std::string keyText;
};

} // namespace tlsp
