// Any text scans, and after any edit the tree is that of a fresh scan.

#include "tests/support/Outline.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace tlsp;
  struct : TreeObserver {
    void replaced(Body &, ArrayRef<Statement *>, ArrayRef<Statement *>) override {}
    void redeclared(Statement &, Statement &) override {}
    void cleared() override {}
  } nobody;

  // The last four bytes describe the edit, so that any MLIR file is a seed.
  if (size < 4)
    return 0;
  const uint8_t *edit = data + size - 4;
  unsigned where = edit[0] << 8 | edit[1], removed = edit[2];
  StringRef text(reinterpret_cast<const char *>(data), size - 4),
      inserted = text.take_back(edit[3] % 17);
  Tree tree(text.drop_back(inserted.size()));
  Offset length = tree.str().size(), begin = where % (length + 1);
  tree.edit({begin, std::min(length, begin + removed)}, inserted, nobody);
  Tree fresh(tree.str());
  if (test::outlineOf(tree) != test::outlineOf(fresh) ||
      tree.text().lineCount() != fresh.text().lineCount()) {
    llvm::errs() << "at " << begin << " put '" << inserted << "' for " << removed
                 << " bytes, giving\n"
                 << tree.str() << "\n"
                 << test::outlineOf(tree) << "instead of\n"
                 << test::outlineOf(fresh);
    abort();
  }
  return 0;
}
