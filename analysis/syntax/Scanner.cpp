#include "analysis/syntax/Scanner.h"

#include "analysis/syntax/Lookahead.h"
#include "llvm/ADT/SmallString.h"

namespace tlsp {
namespace {

using Kind = Statement::Kind;
using Role = Ref::Role;

constexpr CharacterSet kMatters("%^@#!\"/{}()[]\n\r");

/// Whether an op with no results and a leading `@name` defines that symbol, judged by its name.
bool seemsToDeclare(StringRef op, const Statement &statement, StringRef text) {
  if (!statement.bodies.empty())
    return !op.contains("call") && !op.contains("dispatch");
  Statement *owner = statement.owner();
  if (owner->kind != Kind::Section && !owner->name(text).ends_with("module") &&
      (!owner->name(text).contains("executable") || op.contains("call")))
    return op.ends_with("func") || op.ends_with("global");
  return !op.contains("call");
}

unsigned depthOf(const Body &body) {
  unsigned depth = 0;
  for (Statement *up = body.owner; up->parent; up = up->owner())
    ++depth;
  return depth;
}

} // namespace

struct Scanner::Progress {
  Statement &statement;
  Offset begin;
  /// The next byte to look at, and the end of the last token.
  Offset at, end;
  size_t firstRef;
  /// No list of results starts before this offset.
  Offset noResultsBefore = 0;
  llvm::SmallString<16> brackets = {};
};

size_t Scanner::indentOf(Offset at) const { return indentationAt(text, at).size(); }

Offset Scanner::scan(Body &body, Offset from, std::vector<Statement *> &found,
                     function_ref<bool(Offset)> stop) {
  if (stop)
    nesting = depthOf(body);
  Offset at = skipTrivia(text, from);
  while (at < text.size() && !(stop && stop(at)) && !endsByIndentation(body, at) &&
         (text[at] != '}' || isStrayBrace(body, found, at))) {
    found.push_back(scanStatement(body, at));
    at = skipTrivia(text, found.back()->end());
  }
  return at;
}

Statement *Scanner::scanShell(const Statement &old) {
  skipped = old.bodies[0]->range();
  nesting = depthOf(*old.parent);
  return scanStatement(*old.parent, old.begin());
}

bool Scanner::endsByIndentation(const Body &body, Offset at) {
  if (balance <= 0 || body.owner->kind == Kind::Section)
    return false;
  size_t owner = indentOf(body.owner->begin()), here = indentOf(at);
  if (here > owner || lineStart(text, at) + here != at ||
      (here == owner && (text[at] == '}' || text[at] == '^')))
    return false;
  // A body that is not indented may be only untidy. Or its brace has just been typed, above the
  // statements that were there before.
  const Statement *first = body.firstOp();
  return first ? indentOf(first->begin()) > owner
               : isClosedFurtherOut(body.range().begin - 1, owner);
}

bool Scanner::isClosedFurtherOut(Offset open, size_t indent) {
  if (indent == 0)
    return false;
  if (!bracePairs)
    bracePairs = pairBraces(text, {open, Offset(text.size())});
  auto close = bracePairs->find(open);
  return close == bracePairs->end() || indentOf(close->second) < indent;
}

bool Scanner::isStrayBrace(const Body &body, ArrayRef<Statement *> found, Offset at) const {
  if (body.owner->kind == Kind::Section)
    return true;
  if (balance >= 0 || found.empty())
    return false;
  size_t here = indentOf(at);
  return here > indentOf(body.owner->begin()) && here >= indentOf(found.back()->begin());
}

Statement *Scanner::scanStatement(Body &parent, Offset begin) {
  Statement &statement = *pool.create();
  statement.parent = &parent;
  statement.placement->range = {begin, begin};
  Progress progress{statement, begin, begin, begin, pending.size()};
  scanHead(progress);
  if (statement.kind != Kind::Metadata)
    scanTail(progress);
  assignRoles(progress);
  statement.refs.assign(pending.begin() + progress.firstRef, pending.end());
  pending.resize(progress.firstRef);
  StatementPool::place(statement, {begin, std::max(progress.end, begin + 1)});
  return &statement;
}

void Scanner::addRef(Progress &progress, Offset end, Role role) {
  StringRef spelling = text.slice(progress.at, end).take_front(UINT16_MAX);
  if (spelling.size() > 1) {
    // `@"f"` and the `"f"` of `sym_name = "f"` are both `@f`.
    bool quoted = spelling.ends_with("\"");
    NameId name = quoted ? nameId(("@" + spelling.ltrim('@').trim('"')).str()) : nameId(spelling);
    pending.push_back({name, progress.at - progress.begin, uint16_t(spelling.size()),
                       quoted ? '@' : spelling[0], role});
  }
  progress.at = progress.end = end;
}

/// Takes the part that tells what kind of statement this is.
void Scanner::scanHead(Progress &progress) {
  Statement &statement = progress.statement;
  Offset &at = progress.at;
  char first = text[at];
  if (text.drop_front(at).starts_with("{-#")) {
    statement.kind = Kind::Metadata;
    while (at < text.size() && !text.drop_front(at).starts_with("#-}")) {
      progress.end = text[at] == '"' ? stringEnd(text, at) : at + 1;
      at = skipTrivia(text, progress.end);
    }
    if (at < text.size())
      progress.end = at + 3;
    return;
  }
  if (first == '}') {
    statement.kind = Kind::StrayBrace;
    progress.end = ++at;
    return;
  }
  if (first == '^' || startsAlias(text, at)) {
    statement.kind = first == '^' ? Kind::Label : Kind::Alias;
    addRef(progress, nameEnd(text, at), Role::Definition);
    return;
  }
  if (first == '%') {
    std::optional<Offset> listEnd = resultListEnd(text, at);
    addRef(progress, nameEnd(text, at), Role::Definition);
    while (listEnd && (at = skipTrivia(text, at)) < *listEnd)
      if (text[at] == '%')
        addRef(progress, nameEnd(text, at), Role::Definition);
      else
        progress.end = ++at;
    statement.resultNames = pending.size() - progress.firstRef;
    at = skipTrivia(text, progress.end);
    bool nextLine = at > lineEnd(text.take_front(at), progress.end);
    if (nextLine && (!listEnd || text.drop_front(at).starts_with("return")))
      at = progress.end;
  }
  char c = charAt(text, at);
  Offset end = c == '"' ? stringEnd(text, at) : isWordStart(c) ? wordEnd(text, at) : at;
  if (end == at) {
    at = progress.end;
    return;
  }
  statement.nameOffset = at - progress.begin;
  statement.nameLength = std::min<Offset>(end - at, UINT16_MAX);
  at = progress.end = end;
}

void Scanner::scanTail(Progress &progress) {
  Statement &statement = progress.statement;
  auto &brackets = progress.brackets;
  Offset &at = progress.at;
  const bool isLabel = statement.kind == Kind::Label;
  for (;;) {
    if (isLabel && brackets.empty() && charAt(text, skipBlanks(text, at)) == ':') {
      progress.end = skipBlanks(text, at) + 1;
      return;
    }
    const char *from = text.begin() + at, *stop = from;
    while (stop != text.end() && !kMatters.contains(*stop))
      ++stop;
    at = stop - text.begin();
    while (stop != from && isBlank(stop[-1]))
      --stop;
    if (stop != from)
      progress.end = stop - text.begin();
    if (at == text.size())
      return;

    switch (char c = text[at]) {
    case '/':
      if (charAt(text, at + 1) != '/')
        break;
      [[fallthrough]];
    case '\n':
    case '\r':
      if (!crossLineBreak(progress))
        return;
      continue;
    case '"':
      scanString(progress);
      continue;
    case '{':
      if (statement.kind == Kind::Op && nesting + brackets.size() < kMaxNesting &&
          opensRegion(text, at, statement.name(text), !brackets.empty())) {
        scanBody(progress, /*missingOpen=*/false);
        Offset next = skipBlanks(text, at);
        if (statement.bodies.back()->missingClose ||
            (brackets.empty() && opNameEnd(text, next) &&
             next < lineEnd(text.take_front(next + 1), at)))
          return;
        continue;
      }
      [[fallthrough]];
    case '(':
    case '[':
      brackets.push_back(c);
      statement.tooDeep |= nesting + brackets.size() > kMaxNesting;
      break;
    case '}':
      if (size_t open = brackets.rfind('{'); open != StringRef::npos)
        brackets.truncate(open);
      else
        return;
      break;
    case ')':
    case ']':
      if (!brackets.empty() && brackets.back() != '{')
        brackets.pop_back();
      break;
    default:
      if (!scanName(progress))
        return;
      continue;
    }
    progress.end = ++at;
  }
}

/// Moves to the first token of a later line, unless that belongs to another statement.
bool Scanner::crossLineBreak(Progress &progress) {
  Offset next = skipTrivia(text, progress.at);
  if (next == text.size())
    return false;
  bool inside = !progress.brackets.empty();
  if (progress.statement.kind == Kind::Label && !inside)
    return text[progress.at = next] == '(';
  if (!inside && text[next] == '%' && balance >= 0 && startsOpWithResults(text, next))
    return false;
  size_t own = indentOf(progress.begin), indent = indentOf(next);
  if (text[next] == '}' && balance > 0 && indent < own)
    return false;
  if ((inside && progress.statement.tooDeep) ||
      !startsStatement(text, next,
                       {progress.end, inside, indent <= own,
                        hasBareOps(progress.statement.owner()->name(text))})) {
    progress.at = next;
    return true;
  }
  if (!lacksOpeningBrace(progress, next))
    return false;
  scanBody(progress, /*missingOpen=*/true);
  return !progress.statement.bodies.back()->missingClose;
}

/// Whether the lines from `next` on are indented below the statement and end in its `}`.
bool Scanner::lacksOpeningBrace(const Progress &progress, Offset next) const {
  if (balance >= 0 || progress.statement.kind != Kind::Op || nesting >= kMaxNesting)
    return false;
  size_t own = indentOf(progress.begin);
  Offset at = next;
  while (at < text.size() && (indentOf(at) > own || (text[at] == '^' && indentOf(at) == own)))
    at = skipTrivia(text, lineEnd(text, at));
  return at != next && charAt(text, at) == '}' && indentOf(at) == own;
}

/// Takes a name with a sigil, unless another statement starts with it.
bool Scanner::scanName(Progress &progress) {
  Offset at = progress.at, end = nameEnd(text, at);
  char sigil = text[at];
  bool mayStart = at != progress.begin && progress.brackets.empty();
  Role role = Role::Use;
  if (sigil == '%') {
    if (mayStart && at >= progress.noResultsBefore) {
      if (startsOpWithResults(text, at))
        return false;
      // The rest of this list would give the same answer, at quadratic cost.
      for (Offset next = at; charAt(text, next) == '%';) {
        next = progress.noResultsBefore = nameEnd(text, next);
        if (charAt(text, next) == ',')
          next = skipTrivia(text, next + 1);
      }
    }
    bool isArgument = progress.statement.kind == Kind::Label;
    addRef(progress, end, isArgument ? Role::Definition : Role::Use);
    progress.at = progress.end = resultNumber(text, end).second;
    return true;
  }
  if (sigil == '^' && mayStart && startsLabel(text, at))
    return false;
  if (sigil == '#' || sigil == '!') {
    if (charAt(text, end) == '<' || text.slice(at, end).contains('.')) { // A dialect's, no alias.
      progress.at = progress.end = end;
      return true;
    }
    if (text.take_front(at).ends_with("loc(") && charAt(text, end) == ')' &&
        progress.statement.kind != Kind::Alias)
      role = Role::Location;
  }
  addRef(progress, end, role);
  return true;
}

void Scanner::scanString(Progress &progress) {
  Offset end = stringEnd(text, progress.at);
  if (text.take_front(progress.at).ends_with("sym_name = ") && text[end - 1] == '"')
    addRef(progress, end, Role::Definition);
  progress.at = progress.end = end;
}

void Scanner::scanBody(Progress &progress, bool missingOpen) {
  Body &body = *progress.statement.bodies.emplace_back(std::make_unique<Body>());
  body.owner = &progress.statement;
  body.missingOpen = missingOpen;
  Offset open = missingOpen ? progress.end : progress.at + 1;
  body.inside.begin = open - progress.begin;
  Offset close = 0;
  if (skipped && skipped->begin == open) {
    close = skipped->end;
  } else {
    ++nesting;
    close = scan(body, open, body.statements);
    --nesting;
  }
  body.missingClose = charAt(text, close) != '}' || endsByIndentation(body, close);
  if (body.missingClose)
    close = body.statements.empty() ? open : body.statements.back()->end();
  body.inside.end = close - progress.begin;
  progress.at = progress.end = close + !body.missingClose;
}

void Scanner::assignRoles(Progress &progress) {
  Statement &statement = progress.statement;
  if (statement.kind != Kind::Op || pending.size() == progress.firstRef)
    return;
  auto refs = MutableArrayRef(pending).drop_front(progress.firstRef);
  bool declares = refs[0].sigil == '@' && !statement.isGeneric(text) &&
                  seemsToDeclare(statement.name(text), statement, text);
  if (declares)
    refs[0].role = Role::Definition;
  if (declares || !statement.bodies.empty())
    for (Ref &ref : refs)
      if (ref.sigil == '%' && ref.role == Role::Use)
        ref.role = Role::Header;
}

} // namespace tlsp
