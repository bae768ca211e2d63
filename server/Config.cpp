#include "server/Config.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace tlsp {
namespace {

constexpr llvm::StringLiteral kFileName = ".tensor-lsp.json";
constexpr std::array<llvm::StringLiteral, 6> kSeverities = {"off",         "action",  "hint",
                                                            "information", "warning", "error"};

void read(Config &config, StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return config.mistakes.push_back((path + ": " + buffer.getError().message()).str());
  Json root;
  try {
    root = Json::parse((*buffer)->getBuffer(), nullptr, true, /*ignore_comments=*/true);
  } catch (const Json::exception &error) {
    return config.mistakes.push_back(
        (path + ": " + StringRef(error.what()).split("] ").second).str());
  }
  if (!root.is_object())
    return config.mistakes.push_back((path + ": expected an object with the key `rules`").str());
  for (const auto &[key, value] : root.items())
    if (key == "rules")
      config.override(value, path);
    else if (key != "$schema")
      config.mistakes.push_back(
          (path + ": unknown key `" + key + "`; the only setting is `rules`").str());
}

} // namespace

StringRef nameOf(Severity severity) { return kSeverities[size_t(severity)]; }

std::string describeUnknownRule(StringRef id) {
  auto ids = llvm::map_range(allRules(), [](const Rule *rule) { return rule->id; });
  return ("unknown rule `" + id + "`; the rules are " + llvm::join(ids, ", ")).str();
}

Config Config::forFile(StringRef path) {
  Config config;
  llvm::SmallString<256> absolute(path);
  llvm::sys::fs::make_absolute(absolute);
  llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  for (StringRef folder = absolute; !(folder = llvm::sys::path::parent_path(folder)).empty();) {
    llvm::SmallString<256> candidate(folder);
    llvm::sys::path::append(candidate, kFileName);
    if (llvm::sys::fs::is_regular_file(candidate)) {
      read(config, candidate);
      break;
    }
  }
  return config;
}

void Config::override(const Json &rules, StringRef origin) {
  if (!rules.is_object())
    return mistakes.push_back(
        (origin + ": `rules` must be an object from rule ids to severities").str());
  for (const auto &[id, value] : rules.items()) {
    const Rule *rule = findRule(id);
    const auto *level =
        llvm::find(kSeverities, value.is_string() ? StringRef(stringOf(value)) : "");
    if (!rule)
      mistakes.push_back((origin + ": " + describeUnknownRule(id)).str());
    else if (level == kSeverities.end())
      mistakes.push_back(
          (origin + ": `rules." + id + "` must be one of " + llvm::join(kSeverities, ", ")).str());
    else
      severities[rule] = Severity(level - kSeverities.begin());
  }
}

Severity Config::severityOf(const Rule &rule) const {
  auto found = severities.find(&rule);
  return found == severities.end() ? rule.severity : found->second;
}

SmallVector<const Rule *> Config::suggesting() const {
  return llvm::filter_to_vector(
      allRules(), [&](const Rule *rule) { return severityOf(*rule) >= Severity::Hint; });
}

SmallVector<const Rule *> Config::fixing() const {
  return llvm::filter_to_vector(suggesting(), [](const Rule *rule) { return rule->byDefault; });
}

} // namespace tlsp
