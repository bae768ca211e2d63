// The parse of one statement, free of its value names, so that equal statements share it.
#pragma once

#include "analysis/ir/Snippet.h"
#include "analysis/syntax/Statement.h"

namespace tlsp {

/// Mentions are given by their number among those that were parsed, in the order of the text.
struct Template {
  struct FreeValue {
    unsigned mention;
    unsigned resultNumber;
  };

  /// Takes the ops of `parsed`, which came from `mentions` and `statements`.
  Template(Snippet::Parsed parsed, StringRef text, ArrayRef<Mention> mentions,
           ArrayRef<Statement *> statements);
  ~Template();
  Template(const Template &) = delete;
  Template &operator=(const Template &) = delete;

  /// The statement's ops. The block's arguments are the values from outside, with the types that
  /// the statement expects of them. The blocks after it stand for the ops' successors.
  Block &ops() const { return holder->getRegion(0).front(); }

  /// Whether a copy can do without its regions until it is the subject of a question.
  bool mayBeHollow() const;

  Operation *holder;
  /// Identifies the text, up to value names.
  uint64_t key = 0;
  /// One for each argument of `ops()`, at its first use.
  SmallVector<FreeValue, 4> freeValues;
  /// Values defined inside the statement whose names must not be in use around it.
  SmallVector<unsigned, 4> innerNames;
  /// Statements, by their number in `Statement::walk`, whose text holds more than one op.
  SmallVector<unsigned, 0> compounds;
  /// How many blocks start with a stub.
  unsigned stubCount = 0;
  /// An op inside it belongs to no known dialect.
  bool holdsUnregistered = false;
  bool usesSymbols = false;
  /// Its regions use values from outside.
  bool capturesValues = false;
  bool usesOwnResult = false;
  /// The verifier's verdict depends on nothing outside the statement.
  bool selfContained = true;
  /// It is `selfContained`, and has passed.
  bool verified = false;
};

} // namespace tlsp
