#include "rewrites/splice/Replica.h"

#include "analysis/ir/Placeholders.h"
#include "analysis/syntax/Lexing.h"

namespace tlsp {

std::optional<uint64_t> Replicas::keyOf(const Rule &rule, Statement &statement) const {
  std::optional<uint64_t> key = sharingKey(rule, statement);
  if (!key)
    return std::nullopt;
  // The section decides which aliases there are.
  return size_t(llvm::hash_combine(*key, &rule, &statement.section(),
                                   indentationAt(document.str(), statement.begin()))) >>
         1;
}

void Replicas::learn(const Rule &rule, Statement &statement, const Change &change) {
  std::optional<uint64_t> key = keyOf(rule, statement);
  if (!key || change.touchesNames || change.edits.size() != 1 ||
      !statement.range().contains(change.edits[0].range))
    return;
  StringRef text = document.str();
  const Edit &edit = change.edits[0];
  std::string written = (text.slice(statement.begin(), edit.range.begin) + edit.text +
                         text.slice(edit.range.end, statement.end()))
                            .str();
  collectMentions(statement, Extent::Whole, mentions);

  Model model;
  model.settles = change.settles;
  Offset done = 0;
  bool complete = true;
  forEachCode(written, {0, Offset(written.size())}, [&](Range code) {
    for (Offset at = code.begin; at < code.end; ++at) {
      if (written[at] != '%' && written[at] != '#')
        continue;
      NameId name = nameId(slice(written, {at, nameEnd(written, at)}));
      auto *found =
          llvm::find_if(mentions, [&](Mention mention) { return mention.ref().name == name; });
      if (written[at] == '#' &&
          (found == mentions.end() || found->ref().role != Ref::Role::Location))
        continue;
      // Equal statements may differ in which of their locations are equal.
      complete &= found != mentions.end() &&
                  (written[at] == '%' ||
                   llvm::count_if(mentions, [&](Mention m) { return m.ref().name == name; }) == 1 ||
                   mentions.back().ref().name == name);
      if (written[at] == '#' && mentions.back().ref().name == name)
        found = &mentions.back();
      model.pieces.emplace_back(written.substr(done, at - done), found - mentions.begin());
      done = nameEnd(written, at);
    }
  });
  model.pieces.emplace_back(written.substr(done), std::nullopt);

  OperandRange operands = statement.reading->first->getOperands();
  for (auto [value, more] : change.uses) {
    auto operand = llvm::find_if(operands, [&](Value each) { return throughViews(each) == value; });
    complete &= operand != operands.end();
    model.uses.emplace_back(operand - operands.begin(), more);
  }
  if (complete)
    models[*key] = std::move(model);
}

std::optional<Change> Replicas::replicate(const Rule &rule, Statement &statement) {
  std::optional<uint64_t> key = keyOf(rule, statement);
  auto model = key ? models.find(*key) : models.end();
  if (model == models.end())
    return std::nullopt;
  StringRef text = document.str();
  collectMentions(statement, Extent::Whole, mentions);
  std::string written;
  for (const auto &[literal, mention] : model->second.pieces) {
    written += literal;
    if (mention)
      written += slice(text, mentions[*mention].range());
  }

  Change change;
  Edit &edit = change.edits.emplace_back(differenceOf(slice(text, statement.range()), written));
  edit.range = {statement.begin() + edit.range.begin, statement.begin() + edit.range.end};
  change.claims = {statement.range()};
  change.settles = model->second.settles;
  for (auto [operand, more] : model->second.uses)
    change.addUses(throughViews(statement.reading->first->getOperand(operand)), more);
  return change;
}

} // namespace tlsp
