#include "rewrites/splice/Writer.h"

#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Fragment.h"
#include "analysis/syntax/Lexing.h"
#include "rewrites/splice/Layout.h"
#include "rewrites/splice/Likeness.h"

namespace tlsp {
namespace {

using Kind = Statement::Kind;

/// The terminators that MLIR's parsers supply.
bool mayGoUnwritten(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() && op->getNumOperands() == 0 &&
         op->getNumRegions() == 0 &&
         llvm::is_contained<StringRef>({"scf.for", "scf.if", "scf.index_switch", "scf.parallel",
                                        "affine.for", "affine.if", "affine.parallel"},
                                       op->getParentOp()->getName().getStringRef());
}

/// The region that each body of the statement spells, or none if that cannot be told.
SmallVector<unsigned> regionsOfBodies(StringRef text, const Statement &statement, Operation *op) {
  SmallVector<unsigned> filled, written;
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    filled.push_back(region.getRegionNumber());
    if (!llvm::all_of(writtenOps(region.front()), mayGoUnwritten))
      written.push_back(region.getRegionNumber());
  }
  // Its default region comes first in the op and last in the text.
  if (op->getName().getStringRef() == "scf.index_switch" && !statement.isGeneric(text))
    for (auto *regions : {&filled, &written})
      std::rotate(regions->begin(), regions->begin() + llvm::is_contained(*regions, 0u),
                  regions->end());
  return filled.size() == statement.bodies.size()    ? filled
         : written.size() == statement.bodies.size() ? written
                                                     : SmallVector<unsigned>();
}

/// The `loc(...)` that ends the statement, with the blank before it; or "".
StringRef trailingLocation(StringRef text, const Statement &statement) {
  StringRef tail = text.slice(statement.bodies.empty() ? statement.begin()
                                                       : statement.bodies.back()->range().end,
                              statement.end());
  for (size_t at = tail.size();
       tail.ends_with(")") && (at = tail.take_front(at).rfind(" loc(")) != StringRef::npos;)
    if (groupEnd(tail, at + 4) == tail.size())
      return tail.drop_front(at);
  return "";
}

std::string withoutStrayBlanks(StringRef text) {
  SmallVector<StringRef> lines;
  for (StringRef line : llvm::split(text.rtrim(), '\n'))
    lines.push_back(line.rtrim(' '));
  std::string joined = llvm::join(lines, "\n");
  std::vector<Edit> doubled;
  forEachCode(joined, {0, Offset(joined.size())}, [&](Range code) {
    for (Offset at = code.begin + 1; at + 1 < code.end; ++at)
      if (StringRef(joined).substr(at - 1, 4) == "]  {")
        doubled.push_back({{at, at + 1}, ""});
  });
  return applyEdits(joined, doubled);
}

template <typename T>
std::string printedName(T &&thing, AsmState &state) {
  std::string name;
  llvm::raw_string_ostream out(name);
  thing.printAsOperand(out, state);
  return name;
}

} // namespace

Writer::Writer(Document &document, const Draft &draft, const Naming &naming, StatementPool &scratch,
               Statement &slot, ArrayRef<Statement *> sources)
    : document(document), text(document.str()), draft(draft), naming(naming), scratch(scratch),
      slot(slot), sources(sources), step(indentationStep(text, slot)) {}

Writer::~Writer() = default;

std::string Writer::writeTop(Operation *op) {
  StringRef indent = indentationAt(text, slot.begin());
  std::string written = StringRef(writeWithComments(op, indent, /*checked=*/false)).ltrim().str();
  // The slot's own trailing comment, or whatever else shares its last line, comes next.
  Offset next = skipBlanks(text, slot.end());
  bool endsInComment = false;
  forEachComment(written, {0, Offset(written.size())},
                 [&](Range comment) { endsInComment = comment.end == written.size(); });
  if (endsInComment && next < text.size() && !isLineBreak(text[next]))
    written += "\n" + indent.drop_back(!indent.empty()).str();
  return written;
}

/// The statement inside the slot that `op` is, or whose place it takes.
Statement *Writer::formerStatement(Operation *op) const {
  Operation *live = draft.original(op);
  if (Value source = !live && op->getNumResults() ? draft.nameSource(op->getResult(0)) : Value())
    live = source.getDefiningOp();
  Statement *former = live ? statementOf(live) : nullptr;
  return former && former != &slot && slot.range().contains(former->range()) ? former : nullptr;
}

std::string Writer::copyComments(Range range, StringRef from, StringRef indent) {
  bool fresh = true;
  forEachComment(text, range,
                 [&](Range comment) { fresh &= comments.insert(comment.begin).second; });
  return fresh ? reindent(slice(text, range), from, indent) : "";
}

/// Whole lines, the first one indented too.
std::string Writer::writeWithComments(Operation *op, StringRef indent, bool checked) {
  Statement *former = formerStatement(op);
  if (!former)
    return indent.str() + write(op, indent, checked);
  Range above = leadingLines(text, *former);
  // Starting at the line break before them gets the first line re-indented as well.
  std::string written = above.size() ? copyComments({above.begin - 1, above.end - 1},
                                                    indentationAt(text, former->begin()), indent)
                                     : "";
  written = written.empty() ? "" : written.substr(1) + "\n";
  written += indent.str() + write(op, indent, checked);
  return written + copyComments(trailingComment(text, former->end()), "", "");
}

std::string Writer::write(Operation *op, StringRef indent, bool checked) {
  // What MLIR cannot parse whole is checked one op further in.
  bool checkHere = !checked && !isa<OpaqueOp>(op) && (op->getNumRegions() == 0 || !holdsOpaque(op));
  std::optional<std::string> written = writeSurvivor(op, indent, checked || checkHere);
  if (!written)
    written = writePrinted(op, indent, checked || checkHere);
  if (checkHere)
    check(op, *written);
  return std::move(*written);
}

void Writer::check(Operation *op, StringRef written) {
  Fragment fragment(scratch, written);
  auto alias = [&](const Ref &ref) { return aliasValue(slot, ref); };
  Statement *former = formerStatement(op);
  if (fragment.statements().size() != 1 ||
      !readsAs(document.reader(),
               {written, *fragment.statements()[0], alias,
                defaultDialectIn(text, *(former ? former : &slot)->parent)},
               op, [&](Value value) { return naming.spelling(value); }))
    problem = ("the text of `" + op->getName().getStringRef() +
               "` would not read back as the intended op")
                  .str();
}

/// A part of `holder`'s own text, with its names respelled.
std::string Writer::copy(Pattern &pattern, Statement &holder, Range range, StringRef indent) {
  StringRef source = pattern.text;
  std::vector<Edit> edits;
  for (auto [index, ref] : llvm::enumerate(holder.refs)) {
    Range name = Mention{&holder, unsigned(index)}.range();
    if (!range.contains(name) || (ref.sigil != '%' && ref.sigil != '^'))
      continue;
    std::string key = slice(source, name).str();
    auto [number, end] = resultNumber(source, name.end);
    auto found = pattern.spellings.find(
        key + (index < holder.resultNames ? "=" : "#" + std::to_string(number)));
    if (found != pattern.spellings.end() && found->second != key + "#" + std::to_string(number))
      edits.push_back({{name.begin - range.begin, end - range.begin}, found->second});
  }
  if (source.data() == text.data())
    forEachComment(text, range, [&](Range comment) { comments.insert(comment.begin); });
  return reindent(applyEdits(slice(source, range), edits),
                  indentationAt(source, pattern.statement.begin()), indent);
}

/// Fails if one name in the text would now have to stand for two values.
bool Writer::learnSpellings(Pattern &pattern, Operation *op) {
  Operation *live = draft.original(op);
  bool consistent = true, anyChanged = false;
  auto learn = [&](Value made, Value old) {
    ValueName name = nameOf(text, old);
    if (!name)
      return;
    std::string now = naming.spelling(made);
    anyChanged |= now != name.spelling(text);
    std::string key =
        slice(text, name.mention.range()).str() + "#" + std::to_string(name.number.value_or(0));
    consistent &= pattern.spellings.try_emplace(key, now).first->second == now;
  };
  for (auto [made, old] : llvm::zip(op->getOperands(), live->getOperands()))
    learn(made, old);
  if (isOpaque(op) && anyChanged && op->getNumRegions() && live->isRegistered())
    problem = ("`" + pattern.statement.name(text) + "` may bind a name that would change").str();
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Value argument : block.getArguments())
        if (Value old = draft.original(argument);
            old && nameOf(text, old).mention.statement == &pattern.statement)
          learn(argument, old);
  for (auto [made, old] : llvm::zip(op->getResults(), live->getResults())) {
    if (ValueName name = nameOf(text, old))
      pattern.spellings[slice(text, name.mention.range()).str() + "="] = naming.groupName(made);
    else
      consistent &= made.use_empty();
  }
  learnSuccessors(pattern, op);
  return consistent;
}

void Writer::learnSuccessors(Pattern &pattern, Operation *op) {
  auto successor = op->getSuccessors().begin();
  for (auto [index, ref] : llvm::enumerate(pattern.statement.refs))
    if (ref.sigil == '^' && successor != op->getSuccessors().end())
      if (auto label = labels.find(*successor++); label != labels.end())
        pattern.spellings[slice(pattern.text, Mention{&pattern.statement, unsigned(index)}.range())
                              .str() +
                          "#0"] = label->second;
}

/// The label that the block had, if the block survives with its arguments.
Statement *Writer::labelOf(Block &block) const {
  Block *old = nullptr;
  if (Value first = block.getNumArguments() ? draft.original(block.getArgument(0)) : Value())
    old = first.getParentBlock();
  for (Operation *op : writtenOps(block))
    if (Operation *live = old ? nullptr : draft.original(op))
      old = live->getBlock();
  if (!old || !llvm::equal(block.getArguments(), old->getArguments(),
                           [&](Value a, Value b) { return draft.original(a) == b; }))
    return nullptr;
  Statement *first = statementOf(writtenOps(*old).front());
  size_t index = first ? first->parent->indexOf(*first) : 0;
  return index && first->parent->statements[index - 1]->kind == Kind::Label
             ? first->parent->statements[index - 1]
             : nullptr;
}

/// Each op on lines of its own, each after a line break.
std::string Writer::writeBlock(Block &block, StringRef indent, bool checked) {
  std::string written;
  for (Operation *op : writtenOps(block))
    if (!mayGoUnwritten(op) || formerStatement(op))
      written += "\n" + writeWithComments(op, (indent + step).str(), checked);
  return written;
}

std::optional<std::string> Writer::writeSurvivor(Operation *op, StringRef indent, bool checked) {
  Operation *live = draft.original(op);
  Statement *statement = keepsItsShell(draft, op) ? statementOf(live) : nullptr;
  if (!statement)
    return std::nullopt;
  if (isCompound(*statement))
    problem = "two ops share the text of one statement; put each on its own line";
  Pattern pattern{text, *statement};
  bool inPlace = keepsItsChildren(draft, op);
  SmallVector<unsigned> regions = regionsOfBodies(text, *statement, live);
  if (!learnSpellings(pattern, op))
    return std::nullopt;
  for (Region &region : op->getRegions()) {
    bool hasBody = llvm::is_contained(regions, region.getRegionNumber());
    for (Block &block : region) {
      if (Statement *label = labelOf(block); label && !label->refs.empty())
        labels[&block] = slice(text, Mention{label, 0}.range());
      else if (!inPlace && !block.isEntryBlock())
        return std::nullopt;
      // What has no text, such as the body of `linalg.add`, cannot be changed by editing text.
      for (Operation *inner : writtenOps(block))
        if (Operation *old = draft.original(inner);
            inPlace ? !statementOf(old) && !isUntouched(draft, inner)
                    : !hasBody && !mayGoUnwritten(inner))
          return std::nullopt;
    }
  }

  auto writeLabel = [&](Statement &label) {
    Pattern names{text, *statement};
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Value argument : block.getArguments())
          if (Value old = draft.original(argument))
            if (ValueName name = nameOf(text, old); name.mention.statement == &label)
              names.spellings[name.spelling(text) + "#0"] = naming.spelling(argument);
    return copy(names, label, label.range(), indent);
  };
  StringRef oldIndent = indentationAt(text, statement->begin());
  std::string written;
  Offset done = statement->begin();
  auto copyUpTo = [&](Offset end, Offset resume) {
    written += copy(pattern, *statement, {done, end}, indent);
    done = resume;
  };
  for (auto [index, body] : llvm::enumerate(statement->bodies)) {
    if (inPlace) {
      for (Statement *inner : body->statements) {
        copyUpTo(inner->begin(), inner->end());
        StringRef deeper = indentationAt(text, inner->begin());
        std::string innerIndent =
            deeper.consume_front(oldIndent) ? (indent + deeper).str() : deeper.str();
        written += inner->kind == Kind::Label
                       ? writeLabel(*inner)
                       : write(draft.copyOf(opOf(*inner)), innerIndent, checked);
      }
      continue;
    }
    if (regions.empty())
      return std::nullopt;
    Range inside = body->range();
    copyUpTo(trailingComment(text, inside.begin).end, inside.end);
    for (Block &block : op->getRegion(regions[index])) {
      if (Statement *label = labelOf(block);
          label && (!block.isEntryBlock() || label == body->statements[0]))
        written += "\n" + indent.str() + writeLabel(*label) +
                   copyComments(trailingComment(text, label->end()), "", "");
      written += writeBlock(block, indent, checked);
    }
    Offset last = body->statements.empty() ? inside.begin : body->statements.back()->end();
    Range rest{trailingComment(text, last).end, inside.end};
    written += lineEnd(text, rest.begin) < rest.end ? copyComments(rest, oldIndent, indent)
                                                    : "\n" + indent.str();
  }
  copyUpTo(statement->end(), statement->end());
  return written;
}

AsmState &Writer::printerState(bool generic) {
  if (!states[generic]) {
    OpPrintingFlags flags;
    flags.useLocalScope().assumeVerified().printUniqueSSAIDs().printGenericOpForm(generic);
    if (llvm::none_of(sources, [&](Statement *s) {
          return slice(text, s->range()).take_front(4096).contains("dense<\"0x");
        }))
      flags.printLargeElementsAttrWithHex(-1);
    Operation *root = draft.slots()[0].fence;
    while (root->getParentOp())
      root = root->getParentOp();
    states[generic] = std::make_unique<AsmState>(root, flags);
  }
  return *states[generic];
}

std::string Writer::writePrinted(Operation *op, StringRef indent, bool checked) {
  if (isa<OpaqueOp>(op))
    problem = "an op that is not understood would have to be rewritten";
  AsmState &state = printerState(!op->isRegistered() && slot.isGeneric(text));
  std::string printed;
  llvm::raw_string_ostream out(printed);
  op->print(out, state);
  if (!aliases)
    aliases.emplace(document, slot, sources);
  printed = aliases->abbreviate(op, withoutStrayBlanks(printed));
  Fragment fragment(scratch, printed);
  if (fragment.statements().size() != 1) {
    problem =
        ("`" + op->getName().getStringRef() + "` prints in a way that cannot be spliced").str();
    return {};
  }

  Statement &statement = *fragment.statements()[0];
  Pattern pattern{printed, statement};
  SmallVector<unsigned> regions = regionsOfBodies(printed, statement, op);
  auto learn = [&](ValueRange values) {
    for (Value value : values) {
      std::string name = printedName(value, state);
      pattern.spellings[StringRef(name).contains('#') ? name : name + "#0"] =
          naming.spelling(value);
    }
  };
  learn(op->getOperands());
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      learn(block.getArguments());
      labels[&block] = printedName(block, state);
    }
  learnSuccessors(pattern, op);
  if (regions.size() != statement.bodies.size())
    problem = ("the regions of `" + op->getName().getStringRef() + "` cannot be told apart").str();

  std::string written = naming.resultList(op).empty() ? "" : naming.resultList(op).str() + " = ";
  // The printer leaves out the dialect of a builtin op, which only a module's body allows.
  StringRef name = op->getName().getStringRef();
  bool keepsShortName =
      name.split('.').second == slot.name(text) && !formerStatement(op) && !checked;
  written += statement.isGeneric(printed) ? slice(printed, statement.nameRange())
             : keepsShortName             ? slot.name(text)
                                          : name;
  Offset done = statement.nameRange().end;
  for (auto [body, number] : llvm::zip(statement.bodies, regions)) {
    written += copy(pattern, statement, {done, body->range().begin}, indent);
    // `linalg.reduce` opens its region on a line that is itself indented.
    std::string outer = (indent + indentationAt(printed, body->range().begin)).str();
    auto printedLabels = llvm::make_filter_range(
        body->statements, [](Statement *s) { return s->kind == Kind::Label; });
    auto label = printedLabels.begin();
    for (Block &block : op->getRegion(number)) {
      if (label != printedLabels.end() &&
          (!block.isEntryBlock() || *label == body->statements[0])) {
        written += "\n" + outer + copy(pattern, **label, (*label)->range(), indent);
        ++label;
      }
      written += writeBlock(block, outer, checked);
    }
    written += "\n" + outer;
    done = body->range().end;
  }
  written += copy(pattern, statement, {done, statement.end()}, indent);
  Statement *former = formerStatement(op);
  if (former || op->getBlock() == draft.slots()[0].fence->getBlock())
    written += trailingLocation(text, former ? *former : slot);
  return written;
}

} // namespace tlsp
