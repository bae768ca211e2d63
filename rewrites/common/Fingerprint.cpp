#include "rewrites/common/Fingerprint.h"

#include "llvm/Support/xxhash.h"

namespace tlsp {
namespace {

/// Names, types and attributes are unique in their context.
uint64_t identityOf(auto handle) {
  return reinterpret_cast<uintptr_t>(handle.getAsOpaquePointer());
}

} // namespace

void Fingerprint::define(Value value) {
  add({numberOf(value.getAsOpaquePointer()), identityOf(value.getType())});
}

void Fingerprint::add(Operation *op) {
  add({identityOf(op->getName()), identityOf(op->getRawDictionaryAttrs()), op->hashProperties(),
       op->getNumOperands(), op->getNumResults(), op->getNumSuccessors(), op->getNumRegions()});
  for (Value operand : op->getOperands())
    add({numberOf(operand.getAsOpaquePointer())});
  for (Value result : op->getResults())
    define(result);
  for (Block *successor : op->getSuccessors())
    add({numberOf(successor)});
  for (Region &region : op->getRegions()) {
    add({region.getBlocks().size()});
    for (Block &block : region) {
      add({numberOf(&block), block.getNumArguments(), block.getOperations().size()});
      for (Value argument : block.getArguments())
        define(argument);
      for (Operation &inner : block)
        add(&inner);
    }
  }
}

Fingerprint::Hash Fingerprint::hash() const {
  llvm::XXH128_hash_t both =
      llvm::xxh3_128bits({reinterpret_cast<const uint8_t *>(words.data()), words.size_in_bytes()});
  return {both.low64, both.high64};
}

} // namespace tlsp
