// Any text scans, and after any edit the tree is that of a fresh scan.

#include "tests/support/Outline.h"

#include <fuzzer/FuzzedDataProvider.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace tlsp;
  struct : TreeObserver {
    void replaced(Body &, ArrayRef<Statement *>, ArrayRef<Statement *>) override {}
    void cleared() override {}
  } nobody;

  FuzzedDataProvider input(data, size);
  auto where = input.ConsumeIntegral<uint16_t>();
  auto removed = input.ConsumeIntegral<uint8_t>(),
       moved = input.ConsumeIntegralInRange<uint8_t>(0, 16);
  std::string inserted = input.ConsumeBytesAsString(moved);
  Tree tree(input.ConsumeRemainingBytesAsString());
  Offset length = tree.str().size(), begin = where % (length + 1);
  tree.edit({begin, std::min(length, begin + removed)}, inserted, nobody);
  Tree fresh(tree.str());
  if (test::outlineOf(tree) != test::outlineOf(fresh) ||
      tree.text().lineCount() != fresh.text().lineCount()) {
    llvm::errs() << "at " << begin << " put '" << inserted << "' for " << unsigned(removed)
                 << " bytes, giving\n"
                 << tree.str() << "\n"
                 << test::outlineOf(tree) << "instead of\n"
                 << test::outlineOf(fresh);
    abort();
  }
  return 0;
}
