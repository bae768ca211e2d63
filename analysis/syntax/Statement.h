// The syntax tree: nested statements, with the names that each defines and uses.
#pragma once

#include "analysis/Text.h"
#include "llvm/ADT/DenseMap.h"

#include <array>

namespace tlsp {

struct Body;
struct Reading;
class Statement;

/// A hash of a name, sigil included. The same spelling always has the same id.
using NameId = uint64_t;
NameId nameId(StringRef spelling);

/// One occurrence of `%value`, `^block`, `@symbol`, `#alias` or `!alias`.
struct Ref {
  enum class Role : uint8_t {
    Use,
    Definition,
    /// A value in the header of a statement with regions. Only the op's own parser knows whether
    /// it is an operand or an argument of a region.
    Header,
    /// The alias in `loc(#alias)`, which may be defined further down.
    Location,
  };

  NameId name;
  /// From the start of the statement.
  Offset offset;
  uint16_t length;
  char sigil;
  Role role;

  bool operator==(const Ref &) const = default;
};

/// A ref together with its statement.
struct Mention {
  Statement *statement = nullptr;
  unsigned index = 0;

  explicit operator bool() const { return statement; }
  const Ref &ref() const;
  Range range() const;
  bool operator==(const Mention &) const = default;
};

/// What an edit must update for every statement, kept apart so that doing so is one quick sweep.
struct Placement {
  Range range;
  /// A Bloom filter of the statement's own refs.
  uint64_t names = 0;
};

class Statement {
public:
  enum class Kind : uint8_t { Op, Label, Alias, Metadata, StrayBrace, Section };

  Range range() const { return placement->range; }
  Offset begin() const { return placement->range.begin; }
  Offset end() const { return placement->range.end; }
  /// Up to and including the `{` of the first body.
  Range header() const;
  /// The op's name as written, quotes included; empty if it is missing.
  Range nameRange() const { return {begin() + nameOffset, begin() + nameOffset + nameLength}; }
  StringRef name(StringRef text) const { return slice(text, nameRange()).trim('"'); }
  bool isGeneric(StringRef text) const { return nameLength && text[nameRange().begin] == '"'; }
  /// The statement whose body holds this one; null for a section.
  Statement *owner() const;
  Statement &section();
  /// The symbol that the statement seems to define.
  Mention symbol();

  /// Visits this statement and all inside it, in the order of the text.
  void walk(function_ref<void(Statement &)> visit);
  /// Visits the refs of this statement and of all inside it, in the order of the text.
  void forEachMention(function_ref<void(Mention)> visit);
  /// Visits those of `refs` that are `name` and lie within `range`.
  void forEachOwnMention(NameId name, Range range, function_ref<void(Mention)> visit);

  Placement *placement = nullptr;
  Body *parent = nullptr;
  /// What MLIR made of the statement. Null inside a statement that was read whole.
  Reading *reading = nullptr;
  /// Those outside the bodies. The first `resultNames` name the results.
  SmallVector<Ref, 0> refs;
  SmallVector<std::unique_ptr<Body>, 0> bodies;
  Offset nameOffset = 0;
  uint32_t resultNames = 0;
  uint16_t nameLength = 0;
  Kind kind = Kind::Op;
  bool tooDeep = false;
  /// The current edit changed the text of the statement outside its bodies.
  bool damaged = false;
  /// It is waiting to be read, and so is all inside it.
  bool unread = false;
};

/// The statements between a region's braces, or those of a section.
struct Body {
  /// Between the braces.
  Range range() const { return {owner->begin() + inside.begin, owner->begin() + inside.end}; }
  /// The index of the first statement that ends at or after `offset`.
  size_t indexAt(Offset offset) const;
  size_t indexOf(const Statement &statement) const { return indexAt(statement.begin() + 1); }

  /// The first statement that is not a label, or null.
  Statement *firstOp() const;
  bool startsWithLabel() const {
    return !statements.empty() && statements[0]->kind == Statement::Kind::Label;
  }

  /// Calls `visit` on each definition of `name` by one of `statements`.
  void forEachDefinition(NameId name, function_ref<void(Mention)> visit);
  /// The first `Header` ref of the owner with this name.
  Mention headerMention(NameId name);
  /// Keeps the lookup tables in step when `statement` joins or leaves `statements`.
  void noteAdded(Statement &statement);
  void noteRemoved(Statement &statement);
  /// The same for a change to the refs of the owner.
  void noteHeader();

  Statement *owner = nullptr;
  std::vector<Statement *> statements;
  /// From the start of the owner.
  Range inside;
  bool missingOpen = false, missingClose = false;

private:
  /// Built on demand, and only for bodies too long to search.
  struct Index {
    DenseMap<NameId, Mention> definitions;
    DenseMap<NameId, SmallVector<Mention, 1>> repeats;
    DenseMap<NameId, unsigned> header;
  };
  Index *indexIfLarge();
  std::unique_ptr<Index> index;
};

inline const Ref &Mention::ref() const { return statement->refs[index]; }
inline Range Mention::range() const {
  Offset begin = statement->begin() + ref().offset;
  return {begin, begin + ref().length};
}
inline Range Statement::header() const {
  return {begin(), bodies.empty() ? end() : bodies[0]->range().begin};
}
inline Statement *Statement::owner() const { return parent ? parent->owner : nullptr; }

/// Owns the statements of one text. Their addresses are stable.
class StatementPool {
public:
  Statement *create();
  /// Sets the statement's place once its refs are complete.
  static void place(Statement &statement, Range range);
  /// Frees the statement and all inside it.
  void destroy(Statement *statement);
  /// Moves every statement, and marks those that the edit falls in as damaged.
  void apply(Shift shift);
  /// Calls `visit` on each ref to `name` within `range`, in no particular order.
  void forEachMention(NameId name, Range range, function_ref<void(Mention)> visit) const;

private:
  static constexpr size_t kChunkSize = 512;
  struct Chunk {
    std::array<Placement, kChunkSize> placements;
    std::array<Statement, kChunkSize> statements;
  };
  std::vector<std::unique_ptr<Chunk>> chunks;
  std::vector<Statement *> unused;
};

} // namespace tlsp
