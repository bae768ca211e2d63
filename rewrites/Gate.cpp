#include "rewrites/Gate.h"

#include "llvm/Support/xxhash.h"

namespace tlsp {
namespace {

std::pair<uint64_t, uint64_t> shapeOf(ModuleOp before, ModuleOp after) {
  std::string printed;
  llvm::raw_string_ostream out(printed);
  for (ModuleOp module : {before, after})
    module->print(out, OpPrintingFlags().printGenericOpForm().useLocalScope().assumeVerified());
  llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(printed));
  return {hash.low64, hash.high64};
}

} // namespace

const Evidence &Gate::evidenceFor(const Draft &draft) {
  auto [before, after] = draft.asFunctions();
  auto [entry, isNew] = results.try_emplace(shapeOf(*before, *after));
  if (isNew)
    entry->second = compareRuns(*before, *after, "f", kGateBudget);
  foundDifference |= entry->second.outcome == Evidence::Outcome::Differs;
  return entry->second;
}

const Evidence *Gate::known(const Draft &draft) const {
  auto [before, after] = draft.asFunctions();
  auto entry = results.find(shapeOf(*before, *after));
  return entry == results.end() ? nullptr : &entry->second;
}

} // namespace tlsp
