// Finding, reading and safely replacing the user's files.
#pragma once

#include "analysis/Llvm.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tlsp {

/// The files that `paths` name, each once, with folders searched for `.mlir`. A folder that cannot
/// be searched is added to `failures`.
std::vector<std::string> findFiles(ArrayRef<std::string> paths, std::vector<std::string> &failures);

/// Fails, naming the cause, on what is missing, unreadable, binary or too large. `-` is standard
/// input.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readSource(StringRef path);

/// Gives the file new contents, or leaves it as it is. Its mode, its owner and links to it stay. It
/// must still hold `expected`.
llvm::Error replaceFile(StringRef path, StringRef expected, StringRef contents);

/// The `---` and `+++` lines by which `git apply` finds the file from the working folder.
std::string patchHeader(StringRef path);

} // namespace tlsp
