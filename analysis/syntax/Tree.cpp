#include "analysis/syntax/Tree.h"

#include "analysis/syntax/Lookahead.h"
#include "analysis/syntax/Scanner.h"
#include "analysis/syntax/Sections.h"

namespace tlsp {
namespace {

/// Where a statement ends can depend on the first tokens of the next two.
constexpr size_t kLookahead = 2;

/// Whether two scans agree on where the statement and its parts lie.
bool sameBounds(const Statement &a, const Statement &b) {
  auto same = [](auto &x, auto &y) {
    return x->inside == y->inside && x->missingOpen == y->missingOpen &&
           x->missingClose == y->missingClose;
  };
  return a.range() == b.range() && a.kind == b.kind && a.tooDeep == b.tooDeep &&
         a.nameRange() == b.nameRange() && llvm::equal(a.bodies, b.bodies, same);
}

/// Whether two scans found the same outside the bodies.
bool sameShell(const Statement &a, const Statement &b) {
  return sameBounds(a, b) && a.refs == b.refs;
}

bool isUnchanged(const Statement *old, const Statement *fresh) {
  return !old->damaged && sameShell(*old, *fresh) &&
         llvm::equal(old->bodies, fresh->bodies, [](auto &x, auto &y) {
           return llvm::equal(x->statements, y->statements, isUnchanged);
         });
}

Body *bodyHolding(const Statement &statement, Range range) {
  for (auto &body : statement.bodies)
    if (body->range().contains(range) && statement.begin() < range.begin &&
        range.end < statement.end())
      return body.get();
  return nullptr;
}

/// Whether `range` lies between the `@` that starts a function's signature and its one body. No
/// other statement looks that far ahead.
bool liesInSignature(Statement &statement, Range range) {
  Mention symbol = statement.symbol();
  return statement.bodies.size() == 1 && symbol && symbol.range().begin < range.begin &&
         range.end < statement.header().end;
}

/// Moves what follows `body` in its owner's text.
void resize(Body &body, Offset growth) {
  Offset from = body.inside.end;
  for (Ref &ref : body.owner->refs)
    if (ref.offset >= from)
      ref.offset += growth;
  for (auto &other : body.owner->bodies)
    if (other->inside.begin > body.inside.begin)
      other->inside = {other->inside.begin + growth, other->inside.end + growth};
  body.inside.end += growth;
}

void visitWithin(Body &body, Range range, function_ref<void(Statement &)> visit) {
  for (Statement *statement : ArrayRef(body.statements).drop_front(body.indexAt(range.begin))) {
    if (statement->begin() > range.end)
      break;
    visit(*statement);
    for (auto &inner : statement->bodies)
      visitWithin(*inner, range, visit);
  }
}

} // namespace

void Tree::scanAll() {
  sectionList.clear();
  pool = {};
  for (SectionBounds &bounds : findSections(str())) {
    Statement *root = pool.create();
    root->kind = Statement::Kind::Section;
    StatementPool::place(*root, bounds.range);
    Body &body = *root->bodies.emplace_back(std::make_unique<Body>());
    body.owner = root;
    body.inside = {0, bounds.range.size()};
    int balance = countBraces(str(), bounds.range).balance;
    Scanner(str().take_front(bounds.range.end), pool, balance)
        .scan(body, root->begin(), body.statements);
    sectionList.push_back({root, std::move(bounds.dumpTitle), balance});
  }
}

const Section &Tree::sectionAt(Offset offset) const {
  return *llvm::partition_point(sections().drop_back(),
                                [&](const Section &s) { return s.root->end() < offset; });
}

void Tree::forEachStatement(Range range, function_ref<void(Statement &)> visit) const {
  for (const Section *section = &sectionAt(range.begin);
       section != sections().end() && section->root->begin() <= range.end; ++section)
    visitWithin(*section->root->bodies[0], range, visit);
}

void Tree::forEachMention(NameId name, Range range, function_ref<void(Mention)> visit) const {
  // The pool's filters are quicker for each statement, but it looks at them all.
  if (range.size() > str().size() / 16)
    return pool.forEachMention(name, range, visit);
  forEachStatement(range,
                   [&](Statement &statement) { statement.forEachOwnMention(name, range, visit); });
}

Statement &Tree::statementAt(Offset offset) const {
  Statement *found = sectionAt(offset).root;
  forEachStatement({offset, offset}, [&](Statement &statement) { found = &statement; });
  return *found;
}

Mention Tree::mentionAt(Offset offset) const {
  Mention found;
  forEachStatement({offset, offset}, [&](Statement &statement) {
    for (unsigned index = 0; index < statement.refs.size(); ++index)
      if (Mention mention{&statement, index}; mention.range().touches({offset, offset}))
        found = mention;
  });
  return found;
}

Range Tree::wholeLines(Range range) const {
  // An edit after a carriage return may join it to a line feed, or part the two.
  range.begin -= charAt(str(), range.begin - 1) == '\r';
  return {content.line(content.lineOf(range.begin)).begin,
          content.line(content.lineOf(range.end)).end};
}

void Tree::assign(StringRef text, TreeObserver &observer) {
  observer.cleared();
  content.assign(text);
  scanAll();
}

void Tree::edit(Range range, StringRef with, TreeObserver &observer) {
  Shift shift{range, Offset(with.size())};
  auto &section = const_cast<Section &>(sectionAt(range.begin));
  Range bounds = section.root->range();
  // The mark at the start of a file bears on nothing as long as it stays.
  auto lines = [&](Range edited) {
    Range found = wholeLines(edited);
    return Range{std::max(found.begin, std::min(lineStart(str(), 0), edited.begin)), found.end};
  };
  Range before = lines(range);
  bool structural = !bounds.contains(range) || bearsOnSections(slice(str(), before));
  Braces gone = countBraces(str(), before);
  content.replace(range, with);
  Range damage = shift.inserted(), after = lines(damage);
  if (structural || bearsOnSections(slice(str(), after)) ||
      lineStart(str(), 0) != sectionList[0].root->begin()) {
    observer.cleared();
    scanAll();
    return;
  }
  Braces come = countBraces(str(), after);
  int balance = section.braceBalance += come.balance - gone.balance;

  SmallVector<Body *> path{section.root->bodies[0].get()};
  Statement *innermost = nullptr;
  for (Body *inner = path[0]; inner;) {
    size_t index = inner->indexAt(range.end);
    innermost = index < inner->statements.size() ? inner->statements[index] : nullptr;
    inner = innermost ? bodyHolding(*innermost, range) : nullptr;
    if (inner)
      path.push_back(inner);
  }
  bool inSignature = innermost && liesInSignature(*innermost, range);
  Offset growth = shift.length - range.size();
  for (Body *body : path)
    resize(*body, growth);
  pool.apply(shift);
  for (Body *body : path)
    body->owner->damaged = false;
  section.root->placement->range = {bounds.begin, bounds.end + growth};

  // Where braces do not add up, a change to which of them pair up can move any statement's end.
  if (come.balance == gone.balance &&
      (balance == 0 || (balance > 0 && !come.closesOuter && !gone.closesOuter))) {
    if (balance == 0 && inSignature && rescanSignature(*innermost, growth, observer))
      return;
    while (!rescan(*path.back(), damage, balance, observer))
      path.pop_back();
  } else {
    std::vector<Statement *> fresh;
    Scanner(str().take_front(section.root->end()), pool, balance)
        .scan(*path[0], bounds.begin, fresh);
    merge(*path[0], 0, path[0]->statements.size(), fresh, observer);
  }
}

/// Keeps the body of a function, which may be the whole model. Fails if the edit reaches further.
bool Tree::rescanSignature(Statement &statement, Offset growth, TreeObserver &observer) {
  Body &body = *statement.bodies[0];
  body.inside = {body.inside.begin + growth, body.inside.end + growth};
  Statement *fresh =
      Scanner(str().take_front(statement.section().end()), pool).scanShell(statement);
  bool fits = sameBounds(statement, *fresh);
  if (fits) {
    statement.parent->noteRemoved(statement);
    std::swap(statement.refs, fresh->refs);
    StatementPool::place(statement, statement.range());
    statement.damaged = false;
    statement.parent->noteAdded(statement);
    body.noteHeader();
    observer.redeclared(statement, *fresh);
  }
  pool.destroy(fresh);
  return fits;
}

/// Scans `body` around the damage. Fails, changing nothing, if the edit reaches beyond the body.
bool Tree::rescan(Body &body, Range damage, int balance, TreeObserver &observer) {
  StringRef text = str().take_front(body.owner->section().end());
  bool isSection = !body.owner->parent;
  // A comment or a string that the edit opened or closed runs to the end of the line.
  Offset reach = lineEnd(text, damage.end);
  size_t from = body.indexAt(damage.begin);
  from -= std::min(from, kLookahead);
  Offset start = from ? body.statements[from]->begin() : body.range().begin;
  if (!isSection) {
    if (body.missingOpen || body.missingClose)
      return false;
    // Inside brackets the scanner is stricter, so that is the answer to hold on to.
    if (!from && !opensRegion(text, start - 1, body.owner->name(text), /*insideBrackets=*/true))
      return false;
    // While a brace is open, the indentation of a body's first op bears on where the body ends.
    if (balance && (!body.firstOp() || body.firstOp()->begin() >= start))
      return false;
  }

  size_t to = from;
  std::vector<Statement *> fresh;
  bool joined = false;
  Offset stopped = Scanner(text, pool, balance).scan(body, start, fresh, [&](Offset at) {
    while (to < body.statements.size() &&
           (body.statements[to]->begin() < at || body.statements[to]->damaged))
      ++to;
    joined = at > reach && to < body.statements.size() && body.statements[to]->begin() == at;
    return joined || at > body.range().end;
  });
  if (!joined && !isSection && (stopped != body.range().end || stopped <= reach)) {
    for (Statement *statement : fresh)
      pool.destroy(statement);
    return false;
  }
  merge(body, from, joined ? to : body.statements.size(), fresh, observer);
  return true;
}

/// Puts `fresh` in the place of `body.statements[from, to)`, keeping those that have not changed.
void Tree::merge(Body &body, size_t from, size_t to, ArrayRef<Statement *> fresh,
                 TreeObserver &observer) {
  auto &statements = body.statements;
  for (; from < to && !fresh.empty() && isUnchanged(statements[from], fresh.front()); ++from)
    pool.destroy(fresh.consume_front());
  for (; from < to && !fresh.empty() && isUnchanged(statements[to - 1], fresh.back()); --to)
    pool.destroy(fresh.consume_back());
  if (from == to && fresh.empty())
    return;

  if (to - from == 1 && fresh.size() == 1 && !statements[from]->damaged &&
      sameShell(*statements[from], *fresh[0])) {
    for (auto [kept, scanned] : llvm::zip(statements[from]->bodies, fresh[0]->bodies))
      merge(*kept, 0, kept->statements.size(), std::exchange(scanned->statements, {}), observer);
    pool.destroy(fresh[0]);
    return;
  }

  std::vector<Statement *> removed(statements.begin() + from, statements.begin() + to);
  for (Statement *statement : removed)
    body.noteRemoved(*statement);
  size_t common = std::min(removed.size(), fresh.size());
  llvm::copy(fresh.take_front(common), statements.begin() + from);
  auto rest = statements.erase(statements.begin() + from + common, statements.begin() + to);
  statements.insert(rest, fresh.begin() + common, fresh.end());
  for (Statement *statement : fresh) {
    statement->parent = &body;
    body.noteAdded(*statement);
  }
  observer.replaced(body, removed, fresh);
  for (Statement *statement : removed)
    pool.destroy(statement);
}

} // namespace tlsp
