#include "server/lsp/OpenFile.h"

#include "analysis/ir/Snippet.h"
#include "analysis/syntax/Lexing.h"
#include "server/supervision/Heap.h"
#include "server/wire/Uri.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {
namespace {

enum LspSeverity { LspError = 1, LspWarning, LspInformation, LspHint };
constexpr int kUnnecessaryTag = 1;

/// What follows the range in a diagnostic's JSON.
std::string restOf(Json members) {
  members["source"] = "tensor-lsp";
  return "," + dump(members).substr(1);
}

std::string restOf(const Finding &finding, Severity severity) {
  if (finding.fatal)
    return restOf({{"severity", LspWarning}, {"message", finding.text}});
  Json members{{"severity", LspHint - (int(severity) - int(Severity::Hint))},
               {"code", finding.rule->id},
               {"message", finding.text}};
  if (finding.removesUnused)
    members["tags"] = {kUnnecessaryTag};
  return restOf(std::move(members));
}

} // namespace

void OpenFile::open(StringRef text, StringRef fate) {
  forgetStatements();
  published.clear();
  window.reset();
  needsPublishing = true;
  if (fate.empty() && text.size() <= kMaxDocumentBytes) {
    prepareHeapFor(text);
    analysed.emplace(reader, text);
    aside.assign({});
    return;
  }
  reason =
      fate.empty()
          ? llvm::formatv("this file is larger than the limit of {0} MiB, so it is not analysed",
                          kMaxDocumentBytes >> 20)
                .str()
          : ("tensor-lsp " + fate +
             " on this text, and will try again once it changes; please report this")
                .str();
  aside.assign(text);
  analysed.reset();
}

void OpenFile::edit(const Edit &edit) {
  StringRef old = positions().text.str();
  if (!analysed || old.size() - edit.range.size() + edit.text.size() > kMaxDocumentBytes)
    return open(applyEdits(old, edit), "");
  forgetStatements();
  analysed->edit(edit.range, edit.text);
  needsPublishing = true;

  Shift shift{edit.range, Offset(edit.text.size())};
  std::erase_if(published, [&](const Published &each) { return shift.damages(each.header); });
  for (Published &each : published)
    each.name = shift(each.name), each.header = shift(each.header);
  focus = shift({focus, focus}).begin;
  if (window)
    window = shift(*window);
  visit(edit.range.begin);
}

void OpenFile::forgetStatements() {
  near.reset();
  all.reset();
  surveyed = false;
}

void OpenFile::visit(Offset offset) {
  // The window stays put while the user is well inside it, so that nothing flickers at its ends.
  Offset margin = window ? window->size() / 8 : 0;
  Offset end = positions().text.str().size();
  if (!window ||
      ((offset >= window->begin + margin || window->begin == 0) &&
       (offset + margin <= window->end || window->end >= end)) ||
      std::abs(int64_t(offset) - focus) <= margin)
    return;
  focus = offset;
  near.reset();
  surveyed = false;
}

void OpenFile::configure(const Json &settings) {
  std::optional<std::string> path = pathOfUri(uri);
  Config fresh = path ? Config::forFile(*path) : Config();
  if (!settings.is_null())
    fresh.override(settings, "the editor's settings");
  if (fresh == config)
    return;
  needsPublishing |= fresh.mistakes != config.mistakes;
  config = std::move(fresh);
  forgetStatements();
}

void OpenFile::work(Engine &engine) {
  if (surveyed) {
    if (!all)
      all.emplace(*analysed, config.suggesting());
    wantsAll = all->advance(engine);
    return;
  }
  if (!near)
    near.emplace(*analysed, config.suggesting(), std::min(focus, analysed->range().end));
  if (!near->advance(engine))
    adopt(*near);
}

void OpenFile::adopt(Survey &survey) {
  std::vector<Published> fresh;
  for (const auto &[finding, header] : survey.suggestions())
    fresh.push_back({finding.range, header, restOf(finding, config.severityOf(*finding.rule))});
  std::optional<Range> covered =
      survey.covered() == analysed->range() ? std::nullopt : std::optional(survey.covered());
  needsPublishing |= fresh != published || covered != window;
  published = std::move(fresh);
  window = covered;
  surveyed = needsStatus = true;
  if (!window)
    all = std::move(near);
  near.reset();
}

const std::vector<Suggestion> *OpenFile::allSuggestions() {
  wantsAll = !(all && all->isDone());
  return wantsAll ? nullptr : &all->suggestions();
}

std::string OpenFile::diagnostics() {
  Positions at = positions();
  std::string out =
      "{\"uri\":" + dump(uri) + ",\"version\":" + dump(version) + ",\"diagnostics\":[";
  out.reserve(published.size() * 200);
  auto add = [&](Range range, const std::string &rest) {
    out += out.back() == '[' ? "{\"range\":" : ",{\"range\":";
    at.append(out, range);
    out += rest;
  };
  Range start = tokenAt(at.text.str(), lineStart(at.text.str(), 0));
  auto tell = [&](LspSeverity severity, const std::string &message) {
    add(start, restOf({{"severity", severity}, {"message", message}}));
  };

  if (!analysed)
    tell(LspError, reason);
  for (const Problem &problem : analysed ? analysed->problems() : Problems()) {
    Json members{{"severity", problem.isError()                          ? LspError
                              : problem.level == Problem::Level::Warning ? LspWarning
                                                                         : LspHint},
                 {"message", problem.message}};
    for (const Problem::Related &related : problem.related)
      members["relatedInformation"].push_back(
          {{"location", {{"uri", uri}, {"range", at.json(related.range)}}},
           {"message", related.message}});
    add(problem.range, restOf(std::move(members)));
  }
  for (const std::string &mistake : config.mistakes)
    tell(LspWarning, mistake);
  if (window)
    tell(LspInformation,
         llvm::formatv("This file is large, so suggestions are shown only near your work, now "
                       "lines {0} to {1}. "
                       "Actions work everywhere, and `tensor-lsp check` lists all.",
                       at.text.lineOf(window->begin) + 1, at.text.lineOf(window->end) + 1));
  for (const Published &each : published)
    add(each.name, each.rest);
  return out += "]}";
}

Json OpenFile::status() const {
  return {{"uri", uri},
          {"version", version},
          {"suggestions", published.size()},
          {"limited", bool(window)}};
}

} // namespace tlsp
