#include "analysis/ir/Program.h"

#include "analysis/ir/Builder.h"
#include "analysis/ir/Linker.h"
#include "analysis/ir/Mapping.h"
#include "analysis/ir/Verifier.h"

namespace tlsp {
namespace {

using Kind = Statement::Kind;
using Mode = Reading::Mode;

/// For more names than this, one walk over the statements beats a search for each.
constexpr size_t kMostSearches = 16;
/// In a graph region, two invalid ops can each hide the other's error, turn and turn about.
constexpr unsigned kMostRounds = 64;

void sortByPosition(std::vector<Statement *> &statements) {
  auto before = [](Statement *a, Statement *b) {
    return std::pair(a->begin(), bool(a->parent)) < std::pair(b->begin(), bool(b->parent));
  };
  if (!llvm::is_sorted(statements, before))
    llvm::sort(statements, before);
}

bool shapesControlFlow(const Statement *statement) {
  return statement->kind == Kind::Label ||
         llvm::any_of(statement->refs, [](const Ref &ref) { return ref.sigil == '^'; });
}

bool isAliasUse(const Ref &ref) {
  return (ref.sigil == '#' || ref.sigil == '!') && ref.role == Ref::Role::Use;
}

} // namespace

void Program::shift(Shift shift) {
  if (changedScope) {
    Range moved = shift(*changedScope), edited = shift.inserted();
    changedScope = {std::min(moved.begin, edited.begin), std::max(moved.end, edited.end)};
  }
  for (auto &[statement, phases] : found)
    for (Problems &problems : phases)
      for (Problem &problem : problems) {
        // An error may point just past its statement, where inserted text must not carry it away.
        bool isPoint = problem.range.size() == 0 && problem.range.begin == shift.range.begin;
        problem.range = isPoint ? problem.range : shift(problem.range);
        for (Problem::Related &related : problem.related)
          related.range = shift(related.range);
      }
}

void Program::cleared() {
  for (Statement *root : std::exchange(roots, {})) {
    if (!root->reading)
      continue;
    Operation *module = root->reading->first;
    root->walk([](Statement &statement) {
      if (statement.reading)
        settleTerminators(*statement.reading, /*keepAll=*/true);
    });
    module->dropAllReferences();
    module->erase();
    root->walk([](Statement &statement) { delete std::exchange(statement.reading, nullptr); });
  }
  built = false;
  toRead.clear(), toLink.clear(), toVerify.clear(), linked.clear();
  changedNames.clear(), changedScope.reset(), found.clear(), foreign.clear(), symbols.reset();
}

void Program::noteName(NameId name, Range scope) {
  Range known = changedScope.value_or(scope);
  changedScope = {std::min(known.begin, scope.begin), std::max(known.end, scope.end)};
  changedNames.insert(name);
}

void Program::noteNames(Statement &statement, Body &body) {
  for (const Ref &ref : statement.refs)
    if (ref.role == Ref::Role::Definition)
      noteName(ref.name, ref.sigil == '@' ? body.owner->section().range() : body.range());
}

void Program::redeclared(Statement &statement, Statement &outdated) {
  if (!built)
    return;
  Body &body = *statement.parent;
  noteNames(outdated, body);
  noteNames(statement, body);
  Statement *unit = unitOf(statement);
  if (!unit)
    return;
  if (Statement *outermost = outermostWhole(*unit))
    return markUnread(*outermost);
  // Ops may depend on the attributes of other containers, and labels are part of the shell.
  Body &inside = *statement.bodies[0];
  if (!(statement.reading->foreign || statement.name(tree.str()) == "func.func") ||
      inside.startsWithLabel() || !entryBlock(inside)->getParent()->hasOneBlock())
    return markUnread(statement);

  for (const Ref &ref : llvm::concat<const Ref>(outdated.refs, statement.refs))
    if (ref.role == Ref::Role::Header)
      noteName(ref.name, statement.range());
  statement.reading->needsShell = true;
  toRead.push_back(&statement);
}

/// The outermost of `unit` and the statements around it that a change inside outdates, if any.
Statement *Program::outermostWhole(Statement &unit) {
  Statement *outermost = nullptr;
  for (Statement *up = &unit; up->parent; up = up->owner())
    if (up->reading->mode != Mode::Container || !isContainer(reader, tree.str(), *up))
      outermost = up;
  return outermost;
}

void Program::replaced(Body &body, ArrayRef<Statement *> removed, ArrayRef<Statement *> added) {
  if (!built)
    return;
  for (Statement *statement : llvm::reverse(removed)) {
    noteNames(*statement, body);
    drop(*statement);
  }
  Statement *unit = unitOf(*body.owner);
  if (!unit)
    return;
  // The shell depends on the labels, and on whether one comes first.
  size_t index = body.indexAt((added.empty() ? removed : added)[0]->begin() + 1);
  bool beforeLabel = index == 0 && added.size() < body.statements.size() &&
                     body.statements[added.size()]->kind == Kind::Label;
  bool staysInside = unit == body.owner && !beforeLabel &&
                     llvm::none_of(removed, shapesControlFlow) &&
                     llvm::none_of(added, shapesControlFlow);
  Statement *outermost = outermostWhole(*unit);
  if (!outermost && !staysInside)
    outermost = unit;
  if (outermost && !outermost->parent) {
    cleared();
    return;
  }
  if (outermost)
    return markUnread(*outermost);

  for (Statement *statement : added) {
    noteNames(*statement, body);
    statement->unread = true;
    toRead.push_back(statement);
  }
  // Whether the statement above ends its block may have changed.
  for (size_t near = index - std::min<size_t>(index, 2);
       near < std::min(index + 1, body.statements.size()); ++near)
    if (body.statements[near]->reading)
      markUnverified(body.statements[near]);
  markUnverified(unit);
}

void Program::markUnread(Statement &statement) {
  // What a label means is part of the shell, and only a container outlives a change inside it.
  Statement *top =
      statement.kind == Kind::Label && statement.owner()->parent ? statement.owner() : &statement;
  for (Statement *up = top->owner(); up; up = up->owner())
    if (up->reading->mode != Mode::Container)
      top = up;
  if (top->kind == Kind::Alias || top->symbol())
    noteNames(*top, *top->parent);
  drop(*top);
  top->unread = true;
  toRead.push_back(top);
}

void Program::markUnlinked(Statement &unit) {
  if (!std::exchange(unit.reading->needsLink, true))
    toLink.push_back(&unit);
}

void Program::markUnverified(Statement *unit) {
  for (; unit && unit->reading && !std::exchange(unit->reading->needsVerify, true);
       unit = unit->owner())
    toVerify.push_back(unit);
}

void Program::markUsers(Reading &reading) {
  for (Operation &op : reading.ops())
    for (Operation *user : op.getUsers())
      if (Statement *unit = unitHolding(user); unit && unit->reading)
        markUnlinked(*unit);
}

/// Misplaced ones too, since each is judged by its parent.
void Program::markTerminators(Reading &reading) {
  for (Region &region : reading.first->getRegions())
    for (Operation &op : region.getOps())
      if (Statement *unit =
              op.hasTrait<OpTrait::IsTerminator>() ? UnitMark::statement(op.getLoc()) : nullptr)
        markUnlinked(*unit);
}

void Program::drop(Statement &statement) {
  statement.unread = false;
  if (!statement.reading)
    return;
  if (statement.reading->isOpened())
    for (auto &body : llvm::reverse(statement.bodies))
      for (Statement *inner : llvm::reverse(body->statements))
        drop(*inner);
  dropOwn(statement);
}

void Program::dropOwn(Statement &statement) {
  Reading *reading = statement.reading;
  found.erase(&statement);
  for (auto &entry : foreign)
    if (entry.second.statements.erase(&statement) && entry.second.first == &statement)
      entry.second.first = nullptr;

  if (reading->first) {
    markUsers(*reading);
    // A few ops, such as those of `acc` and `omp`, check how their results are used.
    for (Value operand : reading->first->getOperands())
      if (Operation *producer = operand ? operand.getDefiningOp() : nullptr;
          producer && producer->getBlock())
        markUnverified(unitHolding(producer));
    if (statement.symbol() || isa<SymbolOpInterface>(reading->first))
      symbols.reset();
    Linker::dropViews(*reading);
    settleTerminators(*reading, /*keepAll=*/true);
    for (Operation &op : reading->ops())
      op.dropAllUses();
    for (Operation &op : llvm::make_early_inc_range(reading->ops()))
      op.erase();
  }
  delete std::exchange(statement.reading, nullptr);
}

/// Outdates the statements that mention a name whose definition changed.
void Program::followNames() {
  while (!changedNames.empty()) {
    llvm::DenseSet<NameId> names = std::exchange(changedNames, {});
    Range scope = *std::exchange(changedScope, std::nullopt);
    auto outdate = [&](Mention mention) {
      Statement *unit = unitOf(*mention.statement);
      if (!unit)
        return;
      if (isAliasUse(mention.ref()))
        markUnread(*unit);
      else
        markUnlinked(unit->kind == Kind::Label ? *unit->owner() : *unit);
    };
    if (names.size() <= kMostSearches) {
      for (NameId name : names)
        tree.forEachMention(name, scope, outdate);
      continue;
    }
    tree.forEachStatement(scope, [&](Statement &statement) {
      for (auto [index, ref] : llvm::enumerate(statement.refs))
        if (names.contains(ref.name))
          outdate({&statement, unsigned(index)});
    });
  }

  // A statement that was opened because of its surroundings gets another chance when they change.
  for (size_t next = 0; next < toLink.size(); ++next) {
    Statement *retry = nullptr;
    if (toLink[next]->reading && toLink[next]->reading->needsLink)
      for (Statement *up = toLink[next]; up; up = up->owner())
        if (up->reading->mode == Mode::Rejected && up->reading->generation != generation)
          retry = up;
    if (retry)
      markUnread(*retry);
  }
}

void Program::record(Statement &statement, Phase phase, Problems problems) {
  bool &troubled = statement.reading->troubled;
  if (problems.empty() && !troubled)
    return;
  auto &phases = found[&statement];
  phases[phase] = std::move(problems);
  troubled = llvm::any_of(phases, [](const Problems &list) { return !list.empty(); });
  if (!troubled)
    found.erase(&statement);
}

/// Reads a function's signature again, and moves the ops of its body over.
void Program::renewShell(Statement &statement, Builder &builder) {
  Body &body = *statement.bodies[0];
  bool wasParsed = bool(statement.reading->form);
  Block kept;
  for (Value argument : entryBlock(body)->getArguments())
    argument.dropAllUses();
  kept.getOperations().splice(kept.end(), entryBlock(body)->getOperations());
  dropOwn(statement);
  builder.buildShell(statement);
  entryBlock(body)->getOperations().splice(entryBlock(body)->end(), kept.getOperations());

  markTerminators(*statement.reading);
  // Many checks are skipped inside an opaque op.
  if (wasParsed != bool(statement.reading->form))
    statement.walk([&](Statement &inner) {
      if (inner.reading)
        markUnlinked(inner);
    });
}

void Program::readPending() {
  auto onRead = [&](Statement &statement, Problems problems, StringRef dialect) {
    if (!problems.empty())
      record(statement, Read, std::move(problems));
    if (!dialect.empty()) {
      ForeignUses &uses = foreign[dialect];
      uses.statements.insert(&statement);
      if (uses.first && statement.begin() < uses.first->begin())
        uses.first = &statement;
    }
    if (statement.reading->first && isa<SymbolOpInterface>(statement.reading->first))
      symbols.reset();
    markUnlinked(statement);
  };
  Builder builder(reader, tree.str(), generation, rejected, onRead);
  auto needsShell = [](Statement *s) { return s->reading && s->reading->needsShell; };
  llvm::erase_if(toRead, [&](Statement *s) { return !s->unread && !needsShell(s); });
  sortByPosition(toRead);
  for (Statement *statement : std::exchange(toRead, {}))
    if (statement->unread)
      builder.build(*statement);
    else if (needsShell(statement))
      renewShell(*statement, builder);
}

/// Opens a statement that was read whole, so that its problem falls on the right one inside.
void Program::reject(Statement &statement) {
  if (!mayBeOpened(statement))
    return;
  rejected.insert(&statement);
  drop(statement);
  statement.unread = true;
  toRead.push_back(&statement);
}

void Program::linkPending() {
  Linker linker(reader, tree.str());
  SmallVector<Statement *> troubled;
  bool isEdit = generation > 1;
  for (Statement *statement : std::exchange(toLink, {})) {
    if (!statement->reading || !std::exchange(statement->reading->needsLink, false))
      continue;
    Problems problems;
    linker.link(*statement, problems);
    if ((statement->reading->mislinked = !problems.empty()))
      troubled.push_back(statement);
    record(*statement, Link, std::move(problems));
    markUnverified(statement);
    linked.push_back(statement);
    if (isEdit && statement->reading->first)
      for (Value operand : statement->reading->first->getOperands())
        if (Operation *producer = operand.getDefiningOp())
          markUnverified(unitHolding(producer));
  }
  for (Statement *statement : troubled)
    reject(*statement);
}

void Program::verifyPending() {
  // A terminator is judged by its parent, so it follows the parent's fate.
  for (size_t next = 0; next < toVerify.size(); ++next)
    if (Reading *reading = toVerify[next]->reading; reading && reading->isOpened()) {
      settleTerminators(*reading);
      for (auto &body : toVerify[next]->bodies)
        if (!body->statements.empty())
          markUnverified(body->statements.back());
    }
  std::vector<Statement *> statements = std::exchange(toVerify, {});
  llvm::erase_if(statements, [](Statement *s) {
    return !s->reading || !std::exchange(s->reading->needsVerify, false);
  });
  sortByPosition(statements);

  if (!symbols)
    symbols = std::make_unique<SymbolTableCollection>();
  Verifier verifier(tree, *symbols);
  SmallVector<Statement *> troubled;
  auto setFlawed = [&](Statement &statement, bool flawed) {
    if (std::exchange(statement.reading->flawed, flawed) == flawed)
      return;
    markUsers(*statement.reading);
    if (statement.symbol())
      noteNames(statement, *statement.parent);
  };
  for (Statement *statement : statements) {
    Reading &reading = *statement->reading;
    // A producer has just turned out flawed. This one's turn comes once it sees that through a
    // view.
    if (reading.needsLink && !reading.isOpened())
      continue;
    Problems problems;
    Verifier::Result result = reading.mislinked && reading.form
                                  ? Verifier::Result::Flawed
                                  : verifier.verify(*statement, problems);
    bool fails = result == Verifier::Result::Flawed;
    if (std::exchange(reading.unverified, fails) != fails && reading.isOpened())
      markTerminators(reading);
    if (!problems.empty())
      troubled.push_back(statement);
    record(*statement, Verify, std::move(problems));
    if (!reading.isOpened())
      setFlawed(*statement, reading.unverified);
  }
  for (Statement *statement : llvm::reverse(statements))
    if (statement->reading->isOpened()) {
      Problems problems;
      bool flawed = verifier.verifyRegions(*statement, problems) == Verifier::Result::Flawed;
      record(*statement, VerifyRegions, std::move(problems));
      setFlawed(*statement, flawed || statement->reading->unverified);
    }
  for (Statement *statement : troubled)
    reject(*statement);
}

void Program::update() {
  if (!built) {
    built = true;
    generation = 0;
    for (const Section &section : tree.sections()) {
      section.root->unread = true;
      roots.push_back(section.root);
      toRead.push_back(section.root);
    }
  }
  auto isPending = [&] { return !toRead.empty() || !toLink.empty() || !changedNames.empty(); };
  if (!isPending() && toVerify.empty())
    return;
  ++generation;
  linked.clear();
  for (unsigned round = 0; round == 0 || isPending(); ++round) {
    // The verifier must never meet an op whose operands are missing.
    while (isPending()) {
      followNames();
      if (!changedNames.empty())
        continue;
      readPending();
      linkPending();
    }
    if (round < kMostRounds)
      verifyPending();
  }
  rejected.clear();
}

Problems Program::problems() {
  Problems all;
  for (auto &[statement, phases] : found)
    for (const Problems &problems : phases)
      llvm::append_range(all, problems);
  for (auto &entry : foreign) {
    ForeignUses &uses = entry.second;
    if (uses.statements.empty())
      continue;
    if (!uses.first)
      uses.first = *llvm::min_element(uses.statements,
                                      [](auto *a, auto *b) { return a->begin() < b->begin(); });
    all.push_back(
        {uses.first->nameRange(),
         (reader.knowsDialect(entry.first())
              ? "some `" + entry.first() + "` ops are not built in, so they are not checked"
              : "the `" + entry.first() + "` dialect is not built in, so its ops are not checked")
             .str(),
         Problem::Level::Note});
  }
  llvm::sort(all);
  all.erase(llvm::unique(all), all.end());
  return all;
}

} // namespace tlsp
