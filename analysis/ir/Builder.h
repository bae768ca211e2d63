// Gives statements their ops, without operands yet.
#pragma once

#include "analysis/ir/Reading.h"
#include "mlir/IR/IRMapping.h"

namespace tlsp {

class Builder {
public:
  /// Called for each new reading, outer ones first. `foreign` names the op's dialect if we lack it.
  using Listener = function_ref<void(Statement &, Problems, StringRef foreign)>;

  /// The statements in `rejected` are opened even if they parse whole.
  Builder(Reader &reader, StringRef text, uint32_t generation,
          const llvm::DenseSet<Statement *> &rejected, Listener listener)
      : reader(reader), text(text), generation(generation), rejected(rejected), listener(listener) {
  }

  /// Reads `statement` and all inside it, and puts its ops after those of the statement above.
  void build(Statement &statement);
  /// The same for a container, but leaves its blocks empty.
  void buildShell(Statement &statement);

private:
  struct Place {
    Block *block;
    Block::iterator before;
    StringRef defaultDialect;
  };

  Place placeOf(Statement &statement);
  /// Returns whether the statement and all inside it parsed.
  bool buildAt(Statement &statement, const Place &place);
  bool buildOp(Statement &statement, const Place &place);
  /// Reads the op, and its bodies only if it can be read whole. Returns why it cannot, if so.
  Problems buildOwn(Statement &statement, const Place &place);
  bool buildBodies(Statement &statement);
  void buildOther(Statement &statement);
  bool instantiate(Statement &statement, const Place &place, Problems &problems);
  void adoptShell(Statement &statement);
  void makeOpaque(Statement &statement, const Place &place);
  Reading &start(Statement &statement);

  Reader &reader;
  StringRef text;
  uint32_t generation;
  const llvm::DenseSet<Statement *> &rejected;
  Listener listener;
  SmallVector<Mention, 32> mentions;
};

/// Whether the statement is opened whatever it holds.
bool isContainer(Reader &reader, StringRef text, const Statement &statement);

/// The type written after `%name:`, or `none`.
Type declaredType(Reader &reader, StringRef text, Mention argument);

} // namespace tlsp
