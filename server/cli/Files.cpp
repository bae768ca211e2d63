#include "server/cli/Files.h"

#include "analysis/Text.h"
#include "server/wire/Frames.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace tlsp {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLeastRead = 1 << 16;

llvm::Error lastError() { return llvm::errorCodeToError(llvm::errnoAsErrorCode()); }

void search(const fs::path &folder, std::vector<std::string> &files,
            std::vector<std::string> &failures) {
  std::error_code error, ignored;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator each(folder, error); !error && each != fs::directory_iterator();
       each.increment(error))
    entries.push_back(*each);
  if (error)
    failures.push_back(folder.string() + ": " + error.message());
  llvm::sort(entries);
  for (const fs::directory_entry &entry : entries) {
    if (entry.is_regular_file(ignored) && entry.path().extension() == ".mlir")
      files.push_back(entry.path());
    else if (entry.is_directory(ignored) && !entry.is_symlink(ignored) &&
             entry.path().filename() != ".git")
      search(entry.path(), files, failures);
  }
}

std::string quotedForGit(StringRef path) {
  if (llvm::all_of(path, [](uint8_t c) { return c >= ' ' && c != '"' && c != '\\'; }))
    return path.str() + (path.contains(' ') ? "\t" : "");
  std::string quoted;
  llvm::raw_string_ostream(quoted).write_escaped(path);
  return '"' + quoted + '"';
}

} // namespace

std::vector<std::string> findFiles(ArrayRef<std::string> paths,
                                   std::vector<std::string> &failures) {
  std::vector<std::string> files;
  std::error_code ignored;
  for (const std::string &path : paths)
    if (path != "-" && fs::is_directory(path, ignored))
      search(path, files, failures);
    else
      files.push_back(path);
  llvm::StringSet<> seen;
  llvm::erase_if(files, [&](const std::string &file) {
    fs::path real = fs::canonical(file, ignored);
    return !seen.insert(real.empty() ? file : real.string()).second;
  });
  return files;
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readSource(StringRef path) {
  int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.str().c_str(), O_RDONLY);
  if (descriptor < 0)
    return lastError();
  llvm::scope_exit closing([&] { close(descriptor); });
  // A pipe has no size, and may have no end.
  struct stat status = {};
  fstat(descriptor, &status);
  SmallVector<char, 0> bytes;
  for (size_t got = 1; got;) {
    size_t known = std::max<size_t>(status.st_size, bytes.size());
    if (known > kMaxDocumentBytes)
      return llvm::createStringError(
          llvm::formatv("larger than the limit of {0} MiB", kMaxDocumentBytes >> 20));
    size_t size = bytes.size();
    bytes.resize_for_overwrite(known + kLeastRead);
    if (llvm::Error error =
            llvm::sys::fs::readNativeFile(descriptor, MutableArrayRef(bytes).drop_front(size))
                .moveInto(got))
      return error;
    bytes.truncate(size + got);
  }
  StringRef text(bytes.data(), bytes.size());
  if (text.starts_with("ML\xefR"))
    return llvm::createStringError(
        "this is MLIR bytecode, a binary file; `mlir-opt` turns it into text");
  if (text.contains('\0'))
    return llvm::createStringError("this is a binary file, or text in UTF-16; MLIR is UTF-8 text");
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(std::move(bytes), path);
}

llvm::Error replaceFile(StringRef path, StringRef expected, StringRef contents) {
  llvm::SmallString<256> real;
  struct stat status;
  if (std::error_code error = llvm::sys::fs::real_path(path, real))
    return llvm::errorCodeToError(error);
  if (stat(real.c_str(), &status) != 0 || access(real.c_str(), W_OK) != 0)
    return lastError();
  if (!S_ISREG(status.st_mode))
    return llvm::createStringError("not a regular file");
  // `%` in a model stands for a random character, so the folder's own name cannot be part of it.
  std::string temporary = fs::path(real.c_str()).replace_filename(".tensor-lsp-XXXXXX");
  int descriptor = mkstemp(temporary.data());
  if (descriptor < 0)
    return lastError();
  auto write = [&]() -> llvm::Error {
    // Only root may give a file away; for others it is enough to keep what they can.
    std::ignore = fchown(descriptor, status.st_uid, status.st_gid) == 0 ||
                  fchown(descriptor, -1, status.st_gid) == 0;
    if (fchmod(descriptor, status.st_mode) != 0 || !writeAll(descriptor, contents) ||
        fsync(descriptor) != 0)
      return lastError();
    auto current = llvm::MemoryBuffer::getFile(real);
    if (!current || (*current)->getBuffer() != expected)
      return llvm::createStringError("it changed while it was being fixed");
    return rename(temporary.c_str(), real.c_str()) == 0 ? llvm::Error::success() : lastError();
  };
  llvm::Error error = write();
  close(descriptor);
  if (error)
    unlink(temporary.c_str());
  return error;
}

std::string patchHeader(StringRef path) {
  std::error_code error;
  std::string name = path == "-" ? "stdin" : fs::proximate(path.str(), error).string();
  if (error || StringRef(name).starts_with("../"))
    name = path.ltrim('/');
  return "--- " + quotedForGit("a/" + name) + "\n+++ " + quotedForGit("b/" + name) + "\n";
}

} // namespace tlsp
