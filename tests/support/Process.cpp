#include "tests/support/Process.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <sys/wait.h>

namespace tlsp::test {

namespace fs = std::filesystem;

Finished shell(const std::string &command, const std::string &input) {
  Folder streams;
  std::string line = "export TLSP='" TENSOR_LSP_BINARY "'; (" + command + ") <'" +
                     streams.write("in", input) + "' >'" + streams.write("out", "") + "' 2>'" +
                     streams.write("err", "") + "'";
  int status = std::system(line.c_str());
  return {WEXITSTATUS(status), streams.read("out"), streams.read("err")};
}

std::string readFile(const fs::path &path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

std::vector<fs::path> dataFiles(const std::string &folder) {
  std::vector<fs::path> files;
  for (const auto &entry : fs::directory_iterator(fs::path(SOURCE_DIR) / "tests/data" / folder))
    if (entry.path().extension() == ".mlir")
      files.push_back(entry.path());
  std::sort(files.begin(), files.end());
  return files;
}

Folder::Folder() {
  std::string name = fs::temp_directory_path() / "tensor-lsp-test-XXXXXX";
  path = mkdtemp(name.data());
}

Folder::~Folder() { fs::remove_all(path); }

std::string Folder::write(const std::string &name, const std::string &contents) const {
  fs::create_directories((path / name).parent_path());
  std::ofstream(path / name, std::ios::binary) << contents;
  return path / name;
}

Finished Folder::shell(const std::string &command, const std::string &input) const {
  return test::shell("cd '" + path.string() + "' && " + command, input);
}

std::vector<pid_t> childrenOf(pid_t parent) {
  std::istringstream listed(shell("ps -o pid= --ppid " + std::to_string(parent)).out);
  return {std::istream_iterator<pid_t>(listed), {}};
}

} // namespace tlsp::test
