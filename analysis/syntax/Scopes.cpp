#include "analysis/syntax/Scopes.h"

#include "analysis/syntax/Lexing.h"

namespace tlsp {
namespace {

using Role = Ref::Role;

Mention firstDefinitionIn(Body &body, NameId name) {
  Mention first;
  body.forEachDefinition(name, [&](Mention found) {
    if (!first || found.range() < first.range())
      first = found;
  });
  return first;
}

Mention symbolDefinition(const Tree &tree, Mention use) {
  Offset begin = use.range().begin;
  if (use.index == 0 || !tree.str().take_front(begin).ends_with("::"))
    return definitionAround(*use.statement, use.ref().name);
  if (Mention outer = definitionOf(tree, {use.statement, use.index - 1}))
    for (auto &body : outer.statement->bodies)
      if (Mention found = firstDefinitionIn(*body, use.ref().name))
        return found;
  return {};
}

} // namespace

Candidate candidateAbove(Body &body, Offset offset, NameId name) {
  for (Body *scope = &body; scope; scope = scope->owner->parent) {
    Mention nearest;
    scope->forEachDefinition(name, [&](Mention found) {
      // A statement's results are not visible in its own regions, so it must have ended.
      if (found.statement->end() <= offset && (!nearest || nearest.range() < found.range()))
        nearest = found;
    });
    if (!nearest)
      nearest = scope->headerMention(name);
    if (nearest)
      return {nearest, scope};
  }
  return {};
}

Mention definitionAround(Statement &statement, NameId name) {
  for (Body *scope = statement.parent; scope; scope = scope->owner->parent)
    if (Mention found = firstDefinitionIn(*scope, name))
      return found;
  return {};
}

Mention visibleDefinition(Body &body, Offset offset, NameId name) {
  Mention found = candidateAbove(body, offset, name).mention;
  // Names cannot be shadowed, so a header's name is an argument only if nothing above defines it.
  while (found && found.ref().role == Role::Header && !found.statement->symbol()) {
    Mention outer = candidateAbove(*found.statement, name).mention;
    if (!outer)
      break;
    found = outer;
  }
  return found;
}

Mention definitionOf(const Tree &tree, Mention mention) {
  const Ref &ref = mention.ref();
  Statement &statement = *mention.statement;
  if (ref.role == Role::Definition)
    return mention;
  if (ref.sigil == '@')
    return symbolDefinition(tree, mention);
  if (ref.sigil == '^')
    return firstDefinitionIn(*statement.parent, ref.name);
  if (ref.role != Role::Header || !statement.symbol())
    if (Mention found = visibleDefinition(*statement.parent, statement.begin(), ref.name))
      return found;
  if (ref.role != Role::Header)
    return definitionAround(statement, ref.name);
  auto isFirst = [&](const Ref &other) { return other.name == ref.name && other.role == ref.role; };
  return {&statement, unsigned(llvm::find_if(statement.refs, isFirst) - statement.refs.begin())};
}

std::vector<Mention> referencesTo(const Tree &tree, Mention definition) {
  Statement &home = *definition.statement;
  Range scope = definition.ref().role == Role::Header ? home.range()
                : definition.ref().sigil == '@'       ? home.section().range()
                                                      : home.parent->range();
  std::vector<Mention> found;
  tree.forEachMention(definition.ref().name, scope, [&](Mention mention) {
    if (definitionOf(tree, mention) == definition)
      found.push_back(mention);
  });
  llvm::sort(found, [](Mention a, Mention b) { return a.range() < b.range(); });
  return found;
}

void forEachVisible(Body &body, Offset offset, char sigil, function_ref<bool(Mention)> visit) {
  auto visitRefs = [&](Statement &statement, Role role) {
    for (auto [index, ref] : llvm::enumerate(statement.refs))
      if (ref.sigil == sigil && ref.role == role && !visit({&statement, unsigned(index)}))
        return false;
    return true;
  };
  bool isAlias = sigil == '#' || sigil == '!';
  for (Body *scope = &body; scope; scope = sigil == '^' ? nullptr : scope->owner->parent) {
    // Functions hold neither aliases nor symbols, and may be very long.
    if ((isAlias && scope->owner->parent) ||
        (sigil == '@' && scope->statements.size() > 64 && scope->statements[0]->resultNames))
      continue;
    ArrayRef<Statement *> statements = scope->statements;
    if (sigil != '@' && sigil != '^')
      statements = statements.take_front(scope->indexAt(offset + 1));
    for (Statement *statement : llvm::reverse(statements))
      if (!visitRefs(*statement, Role::Definition))
        return;
    if (!visitRefs(*scope->owner, Role::Header))
      return;
  }
}

unsigned groupSize(StringRef text, Mention result) {
  Offset colon = skipTrivia(text, result.range().end);
  if (charAt(text, colon) != ':')
    return 1;
  unsigned size = 1;
  StringRef digits = text.drop_front(skipTrivia(text, colon + 1));
  return digits.consumeInteger(10, size) ? 1 : size;
}

Statement *enclosingFunction(StringRef text, Statement &statement) {
  for (Statement *up = statement.owner(); up; up = up->owner())
    if (up->symbol() && !up->name(text).ends_with("module"))
      return up;
  return nullptr;
}

} // namespace tlsp
