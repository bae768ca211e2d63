#include "rewrites/Rule.h"

namespace tlsp {

ArrayRef<const Rule *> allRules() {
  static const Rule *const rules[] = {&foldBroadcasts,    &foldConstantReshape, &sortBroadcastDims,
                                      &liftToNamed,       &coalesceLoops,       &canonicalize,
                                      &convertToCategory, &lowerToGeneric};
  return rules;
}

const Rule *findRule(StringRef id) {
  const auto *found = llvm::find_if(allRules(), [&](const Rule *rule) { return rule->id == id; });
  return found == allRules().end() ? nullptr : *found;
}

StringRef pageOf(const Rule &rule) {
  static constexpr std::pair<std::string_view, std::string_view> pages[] = {
#include "rewrites/RulePages.inc"
  };
  const auto *found =
      llvm::find_if(pages, [&](auto &page) { return StringRef(page.first) == rule.id; });
  return found == std::end(pages) ? StringRef() : StringRef(found->second);
}

bool undoEachOther(const Rule &a, const Rule &b) {
  auto isMorph = [](const Rule &rule) {
    return &rule == &liftToNamed || &rule == &convertToCategory || &rule == &lowerToGeneric;
  };
  return &a != &b && isMorph(a) && isMorph(b);
}

} // namespace tlsp
