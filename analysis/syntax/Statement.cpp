#include "analysis/syntax/Statement.h"

#include "llvm/Support/xxhash.h"

namespace tlsp {
namespace {

constexpr size_t kLongestSearch = 8;

uint64_t filterBits(NameId name) {
  return uint64_t(1) << (name & 63) | uint64_t(1) << (name >> 6 & 63);
}

template <typename Visit>
void forEachDefinitionBy(Statement &statement, Visit visit) {
  for (auto [index, ref] : llvm::enumerate(statement.refs))
    if (ref.role == Ref::Role::Definition)
      visit(Mention{&statement, unsigned(index)});
}

} // namespace

// The top bit is cleared to keep clear of the keys that DenseMap reserves.
NameId nameId(StringRef spelling) { return llvm::xxh3_64bits(spelling) >> 1; }

Statement &Statement::section() { return parent ? owner()->section() : *this; }

Mention Statement::symbol() {
  for (auto [index, ref] : llvm::enumerate(refs))
    if (ref.sigil == '@' && ref.role == Ref::Role::Definition)
      return {this, unsigned(index)};
  return {};
}

void Statement::walk(function_ref<void(Statement &)> visit) {
  visit(*this);
  for (auto &body : bodies)
    for (Statement *inner : body->statements)
      inner->walk(visit);
}

void Statement::forEachMention(function_ref<void(Mention)> visit) {
  unsigned next = 0;
  for (auto &body : bodies) {
    while (next < refs.size() && refs[next].offset < body->inside.begin)
      visit({this, next++});
    for (Statement *inner : body->statements)
      inner->forEachMention(visit);
  }
  while (next < refs.size())
    visit({this, next++});
}

void Statement::forEachOwnMention(NameId name, Range range, function_ref<void(Mention)> visit) {
  for (auto [index, ref] : llvm::enumerate(refs))
    if (Mention mention{this, unsigned(index)}; ref.name == name && range.contains(mention.range()))
      visit(mention);
}

size_t Body::indexAt(Offset offset) const {
  return llvm::partition_point(statements, [&](Statement *s) { return s->end() < offset; }) -
         statements.begin();
}

Statement *Body::firstOp() const {
  auto found =
      llvm::find_if(statements, [](Statement *s) { return s->kind != Statement::Kind::Label; });
  return found == statements.end() ? nullptr : *found;
}

Body::Index *Body::indexIfLarge() {
  auto isShort = [](Statement *each) { return each->refs.size() <= 4 * kLongestSearch; };
  if (index ||
      (statements.size() <= kLongestSearch && isShort(owner) && llvm::all_of(statements, isShort)))
    return index.get();
  index = std::make_unique<Index>();
  index->definitions.reserve(statements.size());
  for (Statement *statement : statements)
    noteAdded(*statement);
  noteHeader();
  return index.get();
}

void Body::noteHeader() {
  if (!index)
    return;
  index->header.clear();
  for (auto [at, ref] : llvm::enumerate(owner->refs))
    if (ref.role == Ref::Role::Header)
      index->header.try_emplace(ref.name, at);
}

void Body::forEachDefinition(NameId name, function_ref<void(Mention)> visit) {
  if (!indexIfLarge()) {
    for (Statement *statement : statements)
      if (statement->placement->names & filterBits(name))
        forEachDefinitionBy(*statement, [&](Mention definition) {
          if (definition.ref().name == name)
            visit(definition);
        });
    return;
  }
  Mention found = index->definitions.lookup(name);
  if (!found)
    return;
  visit(found);
  if (auto more = index->repeats.find(name); more != index->repeats.end())
    llvm::for_each(more->second, visit);
}

Mention Body::headerMention(NameId name) {
  if (indexIfLarge()) {
    auto found = index->header.find(name);
    return found == index->header.end() ? Mention() : Mention{owner, found->second};
  }
  for (auto [at, ref] : llvm::enumerate(owner->refs))
    if (ref.name == name && ref.role == Ref::Role::Header)
      return {owner, unsigned(at)};
  return {};
}

void Body::noteAdded(Statement &statement) {
  if (index)
    forEachDefinitionBy(statement, [&](Mention definition) {
      if (!index->definitions.try_emplace(definition.ref().name, definition).second)
        index->repeats[definition.ref().name].push_back(definition);
    });
}

void Body::noteRemoved(Statement &statement) {
  if (index)
    forEachDefinitionBy(statement, [&](Mention definition) {
      NameId name = definition.ref().name;
      auto more = index->repeats.find(name);
      if (more == index->repeats.end()) {
        index->definitions.erase(name);
        return;
      }
      Mention &first = index->definitions[name];
      *(first == definition ? &first : llvm::find(more->second, definition)) = more->second.back();
      more->second.pop_back();
      if (more->second.empty())
        index->repeats.erase(more);
    });
}

Statement *StatementPool::create() {
  if (unused.empty()) {
    Chunk &chunk = *chunks.emplace_back(std::make_unique<Chunk>());
    for (size_t at = kChunkSize; at--;) {
      chunk.statements[at].placement = &chunk.placements[at];
      unused.push_back(&chunk.statements[at]);
    }
  }
  Statement *statement = unused.back();
  unused.pop_back();
  return statement;
}

void StatementPool::place(Statement &statement, Range range) {
  *statement.placement = {range, 0};
  for (const Ref &ref : statement.refs)
    statement.placement->names |= filterBits(ref.name);
}

void StatementPool::destroy(Statement *statement) {
  for (auto &body : statement->bodies)
    for (Statement *inner : body->statements)
      destroy(inner);
  Placement *placement = statement->placement;
  *placement = {};
  std::destroy_at(statement);
  std::construct_at(statement)->placement = placement;
  unused.push_back(statement);
}

void StatementPool::apply(Shift shift) {
  for (auto &chunk : chunks)
    for (size_t at = 0; at < kChunkSize; ++at) {
      Range &range = chunk->placements[at].range;
      if (range.end <= shift.range.begin)
        continue;
      if (shift.damages(range))
        chunk->statements[at].damaged = true;
      range = shift(range);
    }
}

void StatementPool::forEachMention(NameId name, Range range,
                                   function_ref<void(Mention)> visit) const {
  uint64_t bits = filterBits(name);
  for (auto &chunk : chunks)
    for (size_t at = 0; at < kChunkSize; ++at) {
      const Placement &placement = chunk->placements[at];
      if ((placement.names & bits) != bits || !placement.range.touches(range))
        continue;
      chunk->statements[at].forEachOwnMention(name, range, visit);
    }
}

} // namespace tlsp
