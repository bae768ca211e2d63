// Running programs, and files for them to work on.
#pragma once

#include <filesystem>
#include <string>
#include <sys/types.h>
#include <vector>

namespace tlsp::test {

struct Finished {
  int status;
  std::string out, err;
};

/// Runs a shell command with `input` on its standard input. `$TLSP` is the binary under test.
Finished shell(const std::string &command, const std::string &input = "");

std::string readFile(const std::filesystem::path &path);

/// The `.mlir` files of a folder under `tests/data`, sorted.
std::vector<std::filesystem::path> dataFiles(const std::string &folder);

/// A fresh folder that is removed with all in it.
struct Folder {
  Folder();
  ~Folder();
  Folder(const Folder &) = delete;
  Folder &operator=(const Folder &) = delete;

  /// Returns the file's path.
  std::string write(const std::string &name, const std::string &contents) const;
  std::string read(const std::string &name) const { return readFile(path / name); }
  Finished shell(const std::string &command, const std::string &input = "") const;

  std::filesystem::path path;
};

/// The processes that `parent` has started and that still run.
std::vector<pid_t> childrenOf(pid_t parent);

} // namespace tlsp::test
