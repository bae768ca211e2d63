#include "analysis/ir/Builder.h"

#include "analysis/ir/Foreign.h"
#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Lexing.h"
#include "analysis/syntax/Scopes.h"
#include "mlir/IR/BuiltinOps.h"

namespace tlsp {
namespace {

using Kind = Statement::Kind;
using Mode = Reading::Mode;

/// Above this size, an op whose parser does not look at its regions is read piece by piece.
constexpr Offset kLongestWhole = 8192;
/// More results than this in an opaque op's `%r:N` are a slip of the finger.
constexpr unsigned kMostResults = 4096;

/// The blocks that the statement names, each once, or the first mention of one that is undefined.
Mention findSuccessors(Statement &statement, SmallVectorImpl<Block *> &blocks) {
  Mention undefined;
  for (auto [index, ref] : llvm::enumerate(statement.refs)) {
    if (ref.sigil != '^')
      continue;
    Block *block = nullptr;
    statement.parent->forEachDefinition(ref.name, [&](Mention label) {
      if (label.statement->reading && !label.statement->reading->extras().blocks.empty())
        block = label.statement->reading->more->blocks[0];
    });
    if (!block && !undefined)
      undefined = {&statement, unsigned(index)};
    if (block && !llvm::is_contained(blocks, block))
      blocks.push_back(block);
  }
  return undefined;
}

void bind(Mention name, BlockArgument argument) {
  auto &arguments = name.statement->reading->extras().arguments;
  arguments.resize(name.statement->refs.size());
  arguments[name.index] = argument;
  argument.setLoc(
      BinderMark::get(argument.getContext(), reinterpret_cast<uintptr_t>(name.statement)));
}

void checkBraces(StringRef text, const Statement &statement, Problems &problems) {
  for (auto &body : statement.bodies) {
    Offset open = body->range().begin;
    if (body->missingOpen)
      problems = {{{open, open}, "expected `{` to begin a region"}};
    else if (body->missingClose)
      problems = {{tokenAt(text, open - 1), "expected `}` to close this region"}};
  }
}

} // namespace

Type declaredType(Reader &reader, StringRef text, Mention argument) {
  Statement &statement = *argument.statement;
  Offset colon = skipTrivia(text, argument.range().end);
  auto alias = [&](const Ref &ref) { return aliasValue(statement, ref); };
  Type type = charAt(text, colon) == ':'
                  ? reader.readType({text, statement, alias}, skipTrivia(text, colon + 1))
                  : Type();
  return type ? type : NoneType::get(&reader.context());
}

Reading &Builder::start(Statement &statement) {
  statement.unread = false;
  statement.reading = new Reading({&reader.context(), statement}, generation);
  return *statement.reading;
}

static StringRef foreignDialectOf(Reader &reader, StringRef text, const Statement &statement) {
  StringRef name = statement.name(text);
  auto [dialect, rest] = name.split('.');
  return !rest.empty() && reader.isForeign(name) ? dialect : StringRef();
}

bool isContainer(Reader &reader, StringRef text, const Statement &statement) {
  if (statement.bodies.empty())
    return false;
  StringRef name = statement.name(text);
  if (llvm::is_contained<StringRef>({"", "func.func", "module", "builtin.module"}, name))
    return true;
  if (statement.range().size() > kLongestWhole &&
      llvm::is_contained<StringRef>({"scf.for", "scf.if", "scf.while", "scf.forall", "scf.parallel",
                                     "scf.execute_region", "affine.for", "affine.if",
                                     "affine.parallel", "llvm.func", "gpu.module", "gpu.func",
                                     "gpu.launch"},
                                    name))
    return true;
  return !foreignDialectOf(reader, text, statement).empty();
}

void Builder::build(Statement &statement) {
  if (statement.kind == Kind::Section) {
    Reading &reading = start(statement);
    auto module = ModuleOp::create(reading.mark.location());
    reading.mode = Mode::Container;
    reading.first = reading.last = module;
    reading.extras().blocks = {module.getBody()};
    listener(statement, {}, {});
    buildBodies(statement);
    return;
  }
  buildAt(statement, placeOf(statement));
}

void Builder::buildShell(Statement &statement) { buildOwn(statement, placeOf(statement)); }

Builder::Place Builder::placeOf(Statement &statement) {
  Body &body = *statement.parent;
  Block *block = entryBlock(body);
  Operation *above = nullptr;
  if (statement.kind == Kind::Op)
    for (Statement *other :
         llvm::reverse(ArrayRef(body.statements).take_front(body.indexOf(statement)))) {
      if (other->kind == Kind::Label && !other->reading->more->blocks.empty()) {
        block = other->reading->more->blocks[0];
        break;
      }
      if ((above = other->reading->last))
        break;
    }
  block = above ? above->getBlock() : block;
  Block::iterator next = above ? std::next(above->getIterator()) : block->begin();
  // Views stay next to the values that they show, and never come after a terminator.
  while (next != block->end() && isa<ViewOp>(*next))
    ++next;
  return {block, next, defaultDialectIn(text, body)};
}

bool Builder::buildAt(Statement &statement, const Place &place) {
  if (statement.kind == Kind::Op)
    return buildOp(statement, place);
  buildOther(statement);
  return statement.kind == Kind::Label;
}

void Builder::buildOther(Statement &statement) {
  Reading &reading = statement.reading ? *statement.reading : start(statement);
  Problems problems;
  auto alias = [&](const Ref &ref) { return aliasValue(statement, ref); };
  Range head = tokenAt(text, statement.begin());
  bool atTop = !statement.owner()->parent;
  if (statement.kind == Kind::StrayBrace)
    problems.push_back({head, "this `}` closes nothing"});
  else if (statement.kind == Kind::Label && reading.extras().blocks.empty())
    problems.push_back({head, "a block label belongs inside a region"});
  else if (statement.kind != Kind::Label && !atTop)
    problems.push_back({head, "this belongs at the top level, outside any region"});
  else if (statement.kind == Kind::Alias)
    reading.extras().aliasValue = reader.readAlias({text, statement, alias}, problems);
  else if (statement.kind == Kind::Metadata)
    reader.readMetadata({text, statement, alias}, problems);
  listener(statement, std::move(problems), {});
}

Problems Builder::buildOwn(Statement &statement, const Place &place) {
  Reading &reading = start(statement);
  auto alias = [&](const Ref &ref) { return aliasValue(statement, ref); };
  Source source{text, statement, alias, place.defaultDialect};
  StringRef name = statement.name(text), foreign = foreignDialectOf(reader, text, statement);
  reading.foreign = !foreign.empty();
  if (place.defaultDialect == "transform" && !name.empty() && !name.contains('.') &&
      reader.isForeign(("transform." + name).str()))
    foreign = "transform";
  // In a foreign op, a bare word may be an op of that dialect.
  bool inForeignOp = statement.owner()->reading->foreign;
  bool mayBeForeign = !foreign.empty() || (inForeignOp && !name.empty() && !name.contains('.'));
  auto attempt = [&](Problems &problems) {
    if (!foreign.empty() && !statement.isGeneric(text) && !hasForeignParser(name))
      return false;
    collectMentions(statement, reading.extent(), mentions);
    reading.form = reader.read(source, reading.extent(), mentions, problems);
    if (reading.form &&
        (reading.form->holdsUnregistered || !instantiate(statement, place, problems)))
      reading.form = nullptr;
    if ((mayBeForeign && !statement.isGeneric(text)) ||
        (inForeignOp && !problems.empty() && startsLine(text, problems[0].range.begin) &&
         StringRef(problems[0].message).starts_with("unexpected `")))
      problems.clear();
    return bool(reading.form);
  };

  Problems problems, ofWhole;
  if (isContainer(reader, text, statement))
    reading.mode = Mode::Container;
  else if (statement.bodies.empty())
    attempt(problems);
  else if (rejected.contains(&statement))
    reading.mode = Mode::Rejected;
  else if (!attempt(ofWhole))
    reading.mode = Mode::Unparsed;
  if (reading.isOpened() && attempt(problems))
    adoptShell(statement);
  if (!reading.form)
    makeOpaque(statement, place);
  checkBraces(text, statement, problems);
  listener(statement, std::move(problems), foreign);
  return ofWhole;
}

bool Builder::buildOp(Statement &statement, const Place &place) {
  Problems ofWhole = buildOwn(statement, place);
  Reading &reading = *statement.reading;
  bool parsed = reading.form && !reading.foreign;
  if (reading.isOpened())
    parsed &= buildBodies(statement);
  // The parts are fine, so MLIR objects to how they fit together. Names are for the linker.
  llvm::erase_if(ofWhole, [](const Problem &problem) {
    return says(problem.message, {"SSA value", "use of value", "result number"});
  });
  if (parsed && !ofWhole.empty()) {
    listener(statement, std::move(ofWhole), {});
    return false;
  }
  return parsed;
}

bool Builder::buildBodies(Statement &statement) {
  bool parsed = true;
  for (auto &body : statement.bodies) {
    Block *block = entryBlock(*body);
    StringRef dialect = defaultDialectIn(text, *body);
    for (Statement *inner : body->statements) {
      if (inner->kind == Kind::Label && inner->reading)
        block = inner->reading->more->blocks[0];
      parsed &= buildAt(*inner, {block, block->end(), dialect});
    }
  }
  return parsed;
}

bool Builder::instantiate(Statement &statement, const Place &place, Problems &problems) {
  Reading &reading = *statement.reading;
  Template &form = *reading.form;
  IRMapping mapping;
  Region &region = form.holder->getRegion(0);
  if (!region.hasOneBlock()) {
    SmallVector<Block *> successors;
    if (Mention undefined = findSuccessors(statement, successors)) {
      problems.push_back({undefined.range(), "reference to an undefined block"});
      return false;
    }
    if (successors.size() + 1 != region.getBlocks().size())
      return false;
    for (auto [stand, block] : llvm::zip(llvm::drop_begin(region), successors))
      mapping.map(&stand, block);
  }
  Location mark = reading.mark.location();
  reading.hollow = form.mayBeHollow() && !reading.isOpened();
  for (Operation &op : form.ops()) {
    // Unlike `clone`, this needs no table of values.
    reading.last = reading.hollow
                       ? Operation::create(mark, op.getName(), llvm::to_vector(op.getResultTypes()),
                                           op.getOperands(), op.getRawDictionaryAttrs(),
                                           op.getPropertiesStorage(), {}, op.getNumRegions())
                       : op.clone(mapping);
    reading.last->setLoc(mark);
    place.block->getOperations().insert(place.before, reading.last);
    if (!reading.first)
      reading.first = reading.last;
  }
  // An op is cloned before its results are known, so uses of them still point into the template.
  if (form.usesOwnResult)
    for (Operation &top : reading.ops())
      top.walk([&](Operation *op) {
        for (OpOperand &operand : op->getOpOperands())
          operand.set(mapping.lookupOrDefault(operand.get()));
      });
  return true;
}

/// Finds the blocks and arguments of a shell that was just instantiated from `mentions`.
void Builder::adoptShell(Statement &statement) {
  Reading &reading = *statement.reading;
  SmallVector<std::pair<uintptr_t, Operation *>> stubs;
  for (Operation &top : reading.ops())
    top.walk([&](Operation *op) {
      if (std::optional<uintptr_t> number = StubMark::of(op->getLoc()))
        stubs.emplace_back(*number, op);
    });
  llvm::sort(stubs);
  ArrayRef rest(stubs);
  auto nextBlock = [&] {
    Operation *stub = rest.consume_front().second;
    Block *block = stub->getBlock();
    stub->erase();
    if (!block->empty()) {
      reading.extras().implicitEnds.emplace_back(block, &block->back());
      block->back().remove();
    }
    return block;
  };

  SmallVector<Block *> all;
  for (auto &body : statement.bodies) {
    size_t first = all.size();
    if (!body->startsWithLabel())
      all.push_back(nextBlock());
    for (Statement *inner : body->statements)
      if (inner->kind == Kind::Label)
        start(*inner).extras().blocks = {all.emplace_back(nextBlock())};
    reading.extras().blocks.push_back(all[first]);
  }
  for (Block *block : all)
    for (BlockArgument argument : block->getArguments())
      if (std::optional<uintptr_t> number = ArgumentMark::of(argument.getLoc()))
        bind(mentions[*number], argument);
}

void Builder::makeOpaque(Statement &statement, const Place &place) {
  Reading &reading = *statement.reading;
  MLIRContext *context = &reader.context();
  unsigned results = 0;
  for (unsigned index = 0; index < statement.resultNames; ++index)
    results += std::clamp(groupSize(text, {&statement, index}), 1u, kMostResults);
  SmallVector<Block *> successors;
  findSuccessors(statement, successors);
  Operation *op = OpaqueOp::make(reading.mark.location(), {},
                                 SmallVector<Type>(results, NoneType::get(context)),
                                 statement.bodies.size(), successors);
  place.block->getOperations().insert(place.before, op);
  reading.first = reading.last = op;

  for (auto [region, body] : llvm::zip(op->getRegions(), statement.bodies)) {
    if (!body->startsWithLabel())
      region.emplaceBlock();
    for (Statement *label : body->statements) {
      if (label->kind != Kind::Label)
        continue;
      start(*label).extras().blocks = {&region.emplaceBlock()};
      for (auto [index, ref] : llvm::enumerate(label->refs))
        if (Mention name{label, unsigned(index)}; ref.sigil == '%')
          bind(name, region.back().addArgument(declaredType(reader, text, name),
                                               UnknownLoc::get(context)));
    }
    reading.extras().blocks.push_back(&region.front());
  }
}

} // namespace tlsp
