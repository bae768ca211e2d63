// What MLIR made of a statement: its part of the live IR.
#pragma once

#include "analysis/ir/Marks.h"
#include "analysis/ir/Reader.h"
#include "analysis/syntax/Tree.h"

namespace tlsp {

/// A statement is read whole, with all that is inside it, or it is opened: its shell and each
/// statement in its bodies then have a reading of their own.
struct Reading {
  enum class Mode : uint8_t {
    Whole,
    /// A module, a function, a foreign op or a long loop. An edit inside it stays inside.
    Container,
    /// Opened because it does not parse whole: it holds something broken or foreign.
    Unparsed,
    /// Opened to find which of its statements a problem belongs to.
    Rejected,
  };

  /// What only opened statements, labels, aliases and statements with views need.
  struct Extras {
    /// Owned by this statement, though they stand next to the values that they show.
    SmallVector<Operation *, 1> views;
    /// By the index of the ref: the block argument that it names.
    SmallVector<Value, 0> arguments;
    /// The first block of each body; for a label, its block.
    SmallVector<Block *, 1> blocks;
    /// In an opaque statement, the argument that a header's name stands for in a body.
    llvm::SmallDenseMap<std::pair<Block *, unsigned>, Value, 1> assumed;
    /// The terminator that a block gets unless its text has one.
    SmallVector<std::pair<Block *, Operation *>, 0> implicitEnds;
    /// In a statement read whole, by number in `Statement::walk`. Filled on demand.
    SmallVector<std::pair<Statement *, Operation *>, 0> nested;
    Attribute aliasValue;
  };

  Reading(UnitMark::Storage mark, uint32_t generation) : mark(mark), generation(generation) {}

  Extras &extras() { return *(more ? more : more = std::make_unique<Extras>()); }
  bool isOpened() const { return mode != Mode::Whole; }
  Extent extent() const { return isOpened() ? Extent::Shell : Extent::Whole; }
  /// Gives a hollow op its regions.
  void fill();
  /// There is one, unless the scanner could not tell two apart.
  auto ops() const {
    using Iterator = Block::iterator;
    return first ? llvm::make_range(Iterator(first), std::next(Iterator(last)))
                 : llvm::make_range(Iterator(), Iterator());
  }

  /// The location of its ops.
  const UnitMark::Storage mark;
  /// Null if the statement is opaque.
  std::shared_ptr<Template> form;
  Operation *first = nullptr, *last = nullptr;
  std::unique_ptr<Extras> more;
  /// The update that made this reading.
  uint32_t generation;
  Mode mode = Mode::Whole;
  bool needsShell = false, needsLink = false, needsVerify = false;
  /// The op is named with a dialect or extension that we lack.
  bool foreign = false;
  /// The op's regions are still empty. Most ops of a model are never looked into, and their bodies
  /// would be half of its memory.
  bool hollow = false;
  /// A problem is recorded for it.
  bool troubled = false;
  /// A name could not be resolved as written.
  bool mislinked = false;
  /// The op's own checks failed or could not be run, whatever is inside it.
  bool unverified = false;
  /// The op is not known to be valid. Its users see it only through views.
  bool flawed = false;
  /// It uses a value whose place in the text does not show that it dominates the use.
  bool needsDominance = false;
};

/// The nearest statement, `statement` or one around it, that has a reading.
inline Statement *unitOf(Statement &statement) {
  Statement *unit = &statement;
  while (unit && !unit->reading)
    unit = unit->unread ? nullptr : unit->owner();
  return unit;
}

/// Whether neither `statement` nor anything inside it has an error or an op of doubtful validity.
bool isSound(Statement &statement);

/// The first block of a body whose owner is opened.
inline Block *entryBlock(const Body &body) {
  auto &bodies = body.owner->bodies;
  auto *found = llvm::find_if(bodies, [&](auto &each) { return each.get() == &body; });
  return body.owner->reading->more->blocks[found - bodies.begin()];
}

/// The value of the alias that `ref` names, for a use in `statement`.
std::optional<Attribute> aliasValue(Statement &statement, const Ref &ref);

/// The dialect of an op that is written without one in `body`.
StringRef defaultDialectIn(StringRef text, const Body &body);

} // namespace tlsp
